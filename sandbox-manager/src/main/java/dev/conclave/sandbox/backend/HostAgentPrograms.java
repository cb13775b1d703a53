package dev.conclave.sandbox.backend;

import dev.conclave.schemas.Mount;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * The native programs behind {@code claude} and {@code codex} on the server's PATH. They need no Node, so they run in
 * any glibc image.
 *
 * @param mounts read-only, from the server's files to their places in a sandbox
 * @param folders what to add to the sandbox's PATH
 */
public record HostAgentPrograms(List<Mount> mounts, List<String> folders) {
    private static final byte[] ELF = {0x7f, 'E', 'L', 'F'};
    private static final boolean ARM = "aarch64".equals(System.getProperty("os.arch"));
    private static final String PLATFORM = ARM ? "linux-arm64" : "linux-x64";
    private static final String CODEX_TARGET = (ARM ? "aarch64" : "x86_64") + "-unknown-linux-musl";

    public static HostAgentPrograms on(SearchPath path) {
        var mounts = new ArrayList<Mount>();
        var folders = new ArrayList<String>();
        path.find("claude")
                .flatMap(SearchPath::real)
                .flatMap(HostAgentPrograms::claude)
                .ifPresent(program -> {
                    mounts.add(mount(program, "/claude/claude"));
                    folders.add(Layout.CLIS + "/claude");
                });
        List<Mount> codex = path.find("codex")
                .flatMap(SearchPath::real)
                .map(HostAgentPrograms::codex)
                .orElse(List.of());
        if (!codex.isEmpty()) {
            mounts.addAll(codex);
            folders.add(Layout.CLIS + "/codex/bin");
        }
        return new HostAgentPrograms(mounts, folders);
    }

    private static Optional<Path> claude(Path command) {
        return isNative(command)
                ? Optional.of(command)
                : inPackageBeside(command, "@anthropic-ai/claude-code-" + PLATFORM + "/claude");
    }

    /** Codex runs no command without the programs that come with it. */
    private static List<Mount> codex(Path command) {
        if (isNative(command)) {
            Path helper = command.resolveSibling("codex-code-mode-host");
            return isNative(helper)
                    ? List.of(mount(command, "/codex/bin/codex"), mount(helper, "/codex/bin/codex-code-mode-host"))
                    : List.of(mount(command, "/codex/bin/codex"));
        }
        return inPackageBeside(command, "@openai/codex-" + PLATFORM + "/vendor/" + CODEX_TARGET + "/bin/codex")
                .map(Path::getParent)
                .map(Path::getParent)
                .map(vendor -> List.of(mount(vendor, "/codex")))
                .orElse(List.of());
    }

    /** Looks a package up as Node does, since npm nests a dependency or hoists it as it sees fit. */
    private static Optional<Path> inPackageBeside(Path script, String file) {
        for (Path folder = script.getParent(); folder != null; folder = folder.getParent()) {
            Path program = folder.resolve("node_modules").resolve(file);
            if (isNative(program)) {
                return SearchPath.real(program);
            }
        }
        return Optional.empty();
    }

    private static boolean isNative(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return Arrays.equals(in.readNBytes(ELF.length), ELF);
        } catch (IOException e) {
            return false;
        }
    }

    private static Mount mount(Path source, String target) {
        return Mount.newBuilder()
                .setSource(source.toString())
                .setTarget(Layout.CLIS + target)
                .setReadOnly(true)
                .build();
    }
}
