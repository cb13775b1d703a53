package dev.conclave.client;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The state of a server.
 *
 * @param problems why it is not healthy
 * @param activeRuns the runs that have not ended; null when the server cannot count them
 * @param services the names of the services that are alive
 * @param providers the names of the model providers that it can reach
 * @param json the status as the server sent it
 */
public record ServerStatus(
        boolean healthy,
        List<String> problems,
        @Nullable Integer activeRuns,
        List<Freeze> frozen,
        List<String> services,
        List<Manager> managers,
        List<String> providers,
        JsonObject json) {
    /** A sandbox manager, with the attempts that it holds. */
    public record Manager(String node, int slots, List<Backend> backends, List<LiveAttempt> attempts) {}

    /**
     * A way to make sandboxes.
     *
     * @param detail its version when it is ready; otherwise why not
     * @param unenforced the limits that it cannot enforce, or only at best effort
     */
    public record Backend(String alias, boolean ready, String detail, List<String> unenforced) {}

    /** An attempt whose sandbox exists or is being made. */
    public record LiveAttempt(
            String runId,
            String agent,
            int attempt,
            @Nullable String backend,
            @Nullable String sandboxId) {}

    public static ServerStatus from(JsonObject json) {
        return new ServerStatus(
                json.flag("healthy").orElse(false),
                json.texts("problems"),
                json.integer("active_runs").orElse(null),
                Freeze.allIn(json),
                names(json.objects("services"), "service"),
                json.objects("managers").stream().map(ServerStatus::manager).toList(),
                names(json.objects("providers"), "name"),
                json);
    }

    /** The managers that are drained, alive or not. None are known while {@link #activeRuns} is not. */
    public List<Drain> drained() {
        return Drain.allIn(json);
    }

    /** The live attempts of all managers. */
    public List<LiveAttempt> attempts() {
        return managers.stream().flatMap(manager -> manager.attempts().stream()).toList();
    }

    /** Whether it is known to have no unfinished run and no sandbox. */
    public boolean isIdle() {
        return activeRuns != null && activeRuns == 0 && attempts().isEmpty();
    }

    private static List<String> names(List<JsonObject> objects, String field) {
        return objects.stream()
                .flatMap(object -> object.text(field).stream())
                .distinct()
                .toList();
    }

    private static Manager manager(JsonObject json) {
        return new Manager(
                json.text("node").orElse(""),
                json.integer("slots").orElse(0),
                json.objects("backends").stream().map(ServerStatus::backend).toList(),
                json.objects("attempts").stream().map(ServerStatus::attempt).toList());
    }

    private static Backend backend(JsonObject json) {
        return new Backend(
                json.text("alias").orElse(""),
                json.flag("ready").orElse(false),
                json.text("detail").orElse(""),
                json.texts("unenforced"));
    }

    private static LiveAttempt attempt(JsonObject json) {
        return new LiveAttempt(
                json.text("run_id").orElse(""),
                json.text("agent").orElse(""),
                json.integer("attempt").orElse(0),
                json.text("backend").orElse(null),
                json.text("sandbox_id").orElse(null));
    }
}
