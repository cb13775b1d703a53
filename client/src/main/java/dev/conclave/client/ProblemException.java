package dev.conclave.client;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The server refused a request, or failed at it. */
public final class ProblemException extends ConclaveException {
    private static final long serialVersionUID = 1L;

    private final int status;
    private final String document;

    /**
     * A fault in a run file or in a parameter.
     *
     * @param field its path, such as {@code agents[0].driver}; empty when the whole file is at fault
     * @param line its line, from 1, where known
     */
    public record Fault(String field, @Nullable Integer line, String message) {}

    ProblemException(int status, JsonObject document) {
        super(
                document.text("detail")
                        .or(() -> document.text("title"))
                        .orElse("The server answered with HTTP status " + status + "."),
                null);
        this.status = status;
        this.document = document.toString();
    }

    /** The HTTP status. */
    public int status() {
        return status;
    }

    /** Every fault that the server found in the request. */
    public List<Fault> faults() {
        return json().objects("errors").stream()
                .map(error -> new Fault(
                        error.text("field").orElse(""),
                        error.integer("line").filter(line -> line > 0).orElse(null),
                        error.text("message").orElse("")))
                .toList();
    }

    /** The RFC 9457 problem document; empty if the reply had none. */
    public JsonObject json() {
        return JsonObject.parse(document);
    }

    @Override
    public boolean isTemporary() {
        return status == 429 || (status >= 502 && status <= 504);
    }
}
