package dev.conclave.cli.server;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How this command would start a server.
 *
 * @param launcher the {@code conclave} script; null if the program was started without it
 * @param configNamed whether the user named the configuration file, rather than leaving it at its default
 * @param environment the command's own
 */
public record ServerSetup(
        @Nullable Path launcher, Path home, Path configFile, boolean configNamed, Map<String, String> environment) {
    /** The variables that the server gets on top of the command's own. */
    Map<String, String> addedVariables() {
        return configNamed
                ? Map.of("CONCLAVE_HOME", home.toString(), "CONCLAVE_CONFIG", configFile.toString())
                : Map.of("CONCLAVE_HOME", home.toString());
    }

    /**
     * Whether a server started now would be configured otherwise than the recorded one. One that the user started with
     * a file of their choice is not out of date merely because a later command names no file.
     */
    boolean differsFrom(ServerRecord record) {
        var variables = new HashMap<>(environment);
        variables.putAll(addedVariables());
        boolean fileMatters = configNamed || record.exitsWhenIdle();
        return (fileMatters && !record.fingerprint().isOf(configFile))
                || !record.fingerprint().matches(variables);
    }
}
