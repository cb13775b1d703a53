package dev.conclave.client;

import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** For a server that teams share: how their budgets stand, and changing its configuration while it runs. */
public final class TeamClient {
    private final Http http;

    /** The arguments are those of {@link ConclaveClient#ConclaveClient(URI, String)}. */
    public TeamClient(URI server, @Nullable String token) {
        this.http = new Http(server, token);
    }

    /** The named budgets that the token may see, as {@code GET /budgets} gives them. */
    public List<JsonObject> budgets() {
        return http.get("/budgets", Http.PATIENCE).objects("budgets");
    }

    /**
     * Has the server read its configuration again, and gives the reply of {@code POST /admin/reload}.
     *
     * @throws ProblemException with every fault of the files, in which case nothing has changed
     */
    public JsonObject reload() {
        return http.post("/admin/reload", "application/json", new byte[0]);
    }
}
