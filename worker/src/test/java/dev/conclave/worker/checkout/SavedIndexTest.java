package dev.conclave.worker.checkout;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With the real git, on a copy of a workspace whose files are all of one size and age. */
class SavedIndexTest {
    @TempDir
    Path folder;

    private Path copy;
    private String base;

    @BeforeEach
    void prepareAndCopy() throws Exception {
        sh("""
                git init -q first; cd first; mkdir v1 v2; echo 1 > v1/config; echo 2 > v2/config; echo 3 > lock
                echo 4 > "$(printf 'caf\\351 + ?')"; echo 5 > gone; ln -s lock link; git add -A; git -c user.name=u -c user.email=u@x commit -qm a
                echo 9 > lock; rm gone; find . -path ./.git -prune -o -exec touch -h -d 2020-01-01 {} +""");
        Path first = folder.resolve("first");
        base = SandboxGit.unconfigured(first, first.resolve(".git")).run("rev-parse", "HEAD");
        PatchRepository.open(folder.resolve("first.git"), first, base, List.of(), List.of())
                .saveIndex();
        sh("cp -a first copy");
        copy = folder.resolve("copy");
    }

    @Test
    void shouldLeaveGitToReadOnlyTheFilesThatDifferFromTheBase() throws Exception {
        assertThat(doubted()).hasSize(6);

        SavedIndex.fitToUnpackedFiles(copy);
        byte[] fitted = Files.readAllBytes(SavedIndex.in(copy));
        SavedIndex.fitToUnpackedFiles(copy);

        assertThat(doubted()).containsExactly("gone", "lock");
        assertThat(SavedIndex.in(copy)).hasBinaryContent(fitted);
    }

    @Test
    void shouldStillSeeFoldersThatChangePlaces() throws Exception {
        SavedIndex.fitToUnpackedFiles(copy);
        var patches = PatchRepository.open(folder.resolve("copy.git"), copy, base, List.of(), List.of());

        sh("cd copy; mv v1 old; mv v2 v1; mv old v2");

        assertThat(patches.writePatch(folder.resolve("patch"), _ -> {}))
                .extracting(Change::name)
                .containsExactly("v1/config", "v2/config");
    }

    /** The files whose entries git does not take at their word. */
    private List<String> doubted() throws Exception {
        return SandboxGit.unconfigured(copy, copy.resolve(".git"))
                .with("GIT_INDEX_FILE", SavedIndex.in(copy).toString())
                .items("diff-files", "--name-only", "-z");
    }

    private void sh(String script) throws Exception {
        new Program(List.of("sh", "-ec", script), folder, Map.of("PATH", "/usr/bin:/bin"))
                .run(InputStream.nullInputStream(), OutputStream.nullOutputStream());
    }
}
