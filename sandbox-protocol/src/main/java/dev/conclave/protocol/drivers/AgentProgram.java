package dev.conclave.protocol.drivers;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An agent's command-line program.
 *
 * @param command its name on the PATH
 * @param npmPackage what installs it
 * @param build its native build, which a manager can lend to any sandbox. Null for a program that needs Node
 */
public record AgentProgram(
        String command, String npmPackage, @Nullable NativeBuild build) {

    /**
     * A build that needs no Node.
     *
     * @param folder where npm puts the build, under {@code node_modules}. {@code {cpu}} stands for x64 or arm64, and
     *     {@code {machine}} for x86_64 or aarch64
     * @param file the program within that folder
     * @param companions the programs beside it that it cannot work without
     */
    public record NativeBuild(String folder, String file, List<String> companions) {}
}
