package dev.conclave.gateway.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.gateway.http.HeaderFilter;
import dev.conclave.gateway.secrets.Scrubber;
import dev.conclave.gateway.secrets.Secret;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.apache.hc.core5.http.Header;
import org.jspecify.annotations.Nullable;

/** The means to reach one repository now. */
public final class RepositoryAccess {
    static final RepositoryAccess ANONYMOUS = new RepositoryAccess(null);

    private final @Nullable Secret token;

    RepositoryAccess(@Nullable Secret token) {
        this.token = token;
    }

    public List<Header> gitHeaders() {
        return token == null ? List.of() : List.of(HeaderFilter.of("Authorization", "Basic " + basic(token)));
    }

    /** GitHub refuses a request that has no {@code User-Agent}. */
    public List<Header> apiHeaders() {
        var headers = new ArrayList<>(List.of(
                HeaderFilter.of("User-Agent", "Conclave"), HeaderFilter.of("Content-Type", "application/json")));
        if (token != null) {
            headers.add(HeaderFilter.of("Authorization", "Bearer " + token.value()));
        }
        return headers;
    }

    /** For all that the forge says. An app's token is too new for the gateway's own scrubber. */
    public Scrubber scrubber() {
        return new Scrubber(token == null ? List.of() : List.of(token, new Secret(basic(token))));
    }

    private static String basic(Secret token) {
        return Base64.getEncoder().encodeToString(("x-access-token:" + token.value()).getBytes(UTF_8));
    }
}
