package dev.conclave.sandbox.backend;

import static dev.conclave.sandbox.backend.TestMachine.mount;
import static dev.conclave.sandbox.backend.TestMachine.program;
import static dev.conclave.sandbox.backend.TestMachine.write;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostAgentProgramsTest {
    private static final String ELF = "\177ELF";

    private Path root;

    @BeforeEach
    void resolve(@TempDir Path temp) throws IOException {
        root = temp.toRealPath();
    }

    @Test
    void shouldFindTheProgramBehindTheStubOfAGlobalInstallWithoutScripts() throws IOException {
        Path claude = root.resolve("lib/node_modules/@anthropic-ai/claude-code");
        for (String platform : List.of("x64", "arm64")) {
            write(
                    claude.resolve("node_modules/@anthropic-ai/claude-code-linux-" + platform + "/claude"),
                    ELF,
                    "rwxr-xr-x");
        }
        Files.createSymbolicLink(root.resolve("claude"), program(claude.resolve("bin/claude.exe"), "stub"));

        assertThat(HostAgentPrograms.on(SearchPath.of(root.toString())).mounts())
                .singleElement()
                .matches(mount -> mount.getSource().contains("claude-code-linux-"));
    }

    @Test
    void shouldSupplyANativeCodexWithItsHelperAndNoScript() throws IOException {
        Path codex = write(root.resolve("codex"), ELF, "rwxr-xr-x");
        Path helper = write(root.resolve("codex-code-mode-host"), ELF, "rwxr-xr-x");
        program(root.resolve("claude"), "wrapper");

        assertThat(HostAgentPrograms.on(SearchPath.of(".::" + root)))
                .isEqualTo(new HostAgentPrograms(
                        List.of(
                                mount(codex, "/conclave/clis/codex/bin/codex", true),
                                mount(helper, "/conclave/clis/codex/bin/codex-code-mode-host", true)),
                        List.of("/conclave/clis/codex/bin")));
    }
}
