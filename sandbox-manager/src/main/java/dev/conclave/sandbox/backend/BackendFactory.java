package dev.conclave.sandbox.backend;

import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.Value;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.function.Supplier;

/** Makes one kind of backend. */
@FunctionalInterface
public interface BackendFactory {
    /** {@code keyVariable} gives the backend's {@code api_key_env} as it is now. */
    record Context(Machine machine, Configuration configuration, Clock clock, Supplier<String> keyVariable) {}

    Backend create(Context context);

    /** Reads its section from the root of the configuration, so that a fault in it stops the start. */
    default void checkSettings(Value root) {}

    /** The files with its credentials, which no sandbox on this machine may see. */
    default List<Path> secretFiles(Configuration configuration) {
        return List.of();
    }
}
