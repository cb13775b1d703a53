package dev.conclave.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Works with one run while it goes, and goes on from it afterwards. {@link ConclaveClient#steering} gives one. */
public final class SteeringClient {
    private final Http http;
    private final String id;
    private final String path;

    SteeringClient(Http http, String id, String path) {
        this.http = http;
        this.id = id;
        this.path = path;
    }

    /** Sends a message to one agent, or with null to all that have not ended. It gives the names of those it goes to. */
    public List<String> tell(@Nullable String agent, String text) {
        return post(path + "/messages", JsonObject.empty().with("text", text).withOptional("agent", agent))
                .texts("agents");
    }

    /** Allows a host, a wildcard or a preset for the rest of the run, within its profile. */
    public Run allow(String host) {
        return Run.from(post(path + "/allow", JsonObject.empty().with("host", host)));
    }

    /** Denies a host for the rest of the run. */
    public Run deny(String host) {
        return Run.from(post(path + "/deny", JsonObject.empty().with("host", host)));
    }

    /**
     * Starts a run that goes on from one agent, or with null from the winner.
     *
     * @param runFile its {@code task}, and any other key that is not to be inherited
     */
    public Run followUp(@Nullable String agent, JsonObject runFile) {
        return Run.from(post(
                "/runs", runFile.with("from", JsonObject.empty().with("run", id).withOptional("agent", agent))));
    }

    /**
     * Starts a run in which those agents, or with none the failed ones, run again and the others' results stand.
     *
     * @param changes may have {@code max_cost_usd}, {@code timeout_seconds} and an {@code id}
     */
    public Run retry(List<String> agents, JsonObject changes) {
        return Run.from(post(path + "/retry", changes.with("agents", agents)));
    }

    /**
     * Starts a run that judges the same patches again, and calls no model.
     *
     * @param changes may have {@code check}, {@code protect}, {@code report}, {@code retries} and an {@code id}
     */
    public Run recheck(JsonObject changes) {
        return Run.from(post(path + "/recheck", changes));
    }

    private JsonObject post(String route, JsonObject body) {
        return http.post(route, "application/json", body.toString().getBytes(UTF_8));
    }
}
