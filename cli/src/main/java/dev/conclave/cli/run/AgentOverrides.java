package dev.conclave.cli.run;

import dev.conclave.cli.runfile.RunFileDraft;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How one option reaches the several agents of a run file. A null value is an option that was not given. */
final class AgentOverrides {
    private static final Set<String> DRIVERS_WITH_NO_MODEL = Set.of("command", "shell");

    private AgentOverrides() {}

    /** For a key that an agent may have too, and whose own value would outrank the run's. */
    static void onRunAndAgents(RunFileDraft draft, String option, String key, @Nullable Object value) {
        if (value != null) {
            draft.override(option, key, value);
            draft.items("agents").stream()
                    .map(agent -> agent + "." + key)
                    .filter(draft::has)
                    .forEach(field -> draft.override(option, field, value));
        }
    }

    /** Scripts in the panel are passed over. Where there are only scripts, the server says that the key has no effect. */
    static void onModelAgents(RunFileDraft draft, String option, String key, @Nullable Object value) {
        if (value != null) {
            List<String> all = draft.items("agents");
            List<String> asking = all.stream()
                    .filter(agent -> !DRIVERS_WITH_NO_MODEL.contains(
                            draft.text(agent + ".driver").orElse("")))
                    .toList();
            (asking.isEmpty() ? all : asking).forEach(agent -> draft.override(option, agent + "." + key, value));
        }
    }
}
