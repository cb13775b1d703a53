package dev.conclave.cli.checkout;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocalRepositoryTest {
    private static final Map<String, String> ENVIRONMENT = Map.of(
            "PATH",
            "/usr/bin:/bin",
            "GIT_CONFIG_NOSYSTEM",
            "1",
            "GIT_AUTHOR_NAME",
            "u",
            "GIT_AUTHOR_EMAIL",
            "u@example.test",
            "GIT_COMMITTER_NAME",
            "u",
            "GIT_COMMITTER_EMAIL",
            "u@example.test");

    private final List<String> warnings = new ArrayList<>();
    private FileSelection selection = new FileSelection(List.of(), List.of());

    @TempDir
    Path folder;

    @BeforeEach
    void commit() throws Exception {
        sh(
                "git init -q repo && cd repo && mkdir src && seq 20 > src/a && echo old > gone && echo '*.log' > .gitignore && git add -A && git commit -qm first");
    }

    @Test
    void shouldBundleUncommittedWorkButNothingIgnoredOrConclavesAndTouchNothing() throws Exception {
        sh("""
                cd repo; echo more >> src/a; rm gone; echo n > "$(printf 'caf\\351')"; echo x > debug.log
                mkdir .state conf; echo t > .state/admin.token; echo 'extends: base.yaml' > conf/c.yaml
                echo 'git: {auth: {b: {private_key_file: key.pem}}}' > conf/base.yaml; echo k > conf/key.pem; echo s > conf/secrets.yaml
                git init -q nested; printf '#!/bin/sh\\ntouch hooked' > .git/hooks/post-index-change; chmod +x .git/hooks/*""");
        String before = sh("find repo -type f | sort | xargs -d '\\n' cksum");

        byte[] bundle = bundle("repo/src");

        assertThat(sh("cd clone; git ls-files; git log --format=%s; tail -1 src/a")
                        .lines())
                .containsExactly(".gitignore", "\"caf\\351\"", "src/a", "Uncommitted changes", "first", "more");
        assertThat(sh("find repo -type f | sort | xargs -d '\\n' cksum")).isEqualTo(before);
        assertThat(warnings).singleElement().asString().contains("nested/");
        assertThat(bundle("repo")).isEqualTo(bundle);
        sh("rm -r repo clone");
    }

    @Test
    void shouldKeepTheCommitOfACleanCheckout() throws Exception {
        bundle("repo");

        assertThat(sh("git -C clone rev-parse HEAD")).isEqualTo(sh("git -C repo rev-parse HEAD"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "cd repo; mkdir conf; echo s > conf/secrets.yaml; git add -A; git commit -qm s; git rm -q conf/secrets.yaml; git commit -qm oops",
                "git -C repo commit -q --allow-empty -m second; mv repo full; git clone -q --depth 1 file://$PWD/full repo",
                "cd repo; rm -rf .git; git init -q"
            })
    void shouldSendOnlyTheFilesWhereTheHistoryIsSecretPartialOrAbsent(String arrangement) throws Exception {
        sh(arrangement);

        bundle("repo");

        assertThat(sh("cd clone; git log --format=%s; git ls-files").lines())
                .containsExactly("Start", ".gitignore", "gone", "src/a");
    }

    @Test
    void shouldApplyFromAnyFolderOnceAndKeepOtherWork() throws Exception {
        Path patch = patch("sed -i 's/^2$/two /' src/a; git rm -q gone");
        sh("cd repo; git config apply.whitespace fix; echo mine >> src/a");

        assertThat(open("repo/src").apply(patch)).isTrue();
        assertThat(open("repo").apply(patch)).isFalse();

        assertThat(Files.readString(folder.resolve("repo/src/a"))).contains("two \n", "mine");
        assertThat(folder.resolve("repo/gone")).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"sed -i 's/^2$/mine/' src/a", "echo mine > new", "echo mine >> gone"})
    void shouldChangeNothingWhereTheUsersWorkIsInTheWay(String work) throws Exception {
        Path patch = patch("sed -i 's/^2$/two/' src/a; git rm -q gone; echo theirs > new");
        String state = "cat src/a; ls; cat gone new 2>&1 || true";
        String before = sh("cd repo; " + work + "; " + state);

        assertThatThrownBy(() -> open("repo").apply(patch)).hasMessageStartingWith("Nothing was changed");

        assertThat(sh("cd repo; " + state)).isEqualTo(before);
    }

    @Test
    void shouldNotLetAPatchWriteConclavesConfiguration() throws Exception {
        Path patch = patch("mkdir conf; echo 'profiles: {}' > conf/c.yaml");

        assertThatThrownBy(() -> open("repo").apply(patch))
                .hasMessageContaining("conf/c.yaml, which is Conclave's own");
    }

    @Test
    void shouldSendIncludedFilesButNotTheirNamesakesInIgnoredFolders() throws Exception {
        sh("""
                cd repo; printf '.env\\nnode_modules\\nbuild/\\nfixtures/\\n' >> .gitignore; mkdir -p node_modules/x build/gen fixtures
                touch .env src/.env node_modules/x/.env build/gen/api.json build/other fixtures/a.log""");
        selection = new FileSelection(List.of(".env", "build/gen", "fixtures", "absent"), List.of());

        bundle("repo");

        assertThat(sh("git -C clone ls-files").lines())
                .containsExactly(
                        ".env", ".gitignore", "build/gen/api.json", "fixtures/a.log", "gone", "src/.env", "src/a");
        assertThat(warnings).singleElement().asString().startsWith("--include absent adds no file");
    }

    @Test
    void shouldNameUntrackedSecretsAndLargeFilesUnlessTheyAreExcluded() throws Exception {
        sh("cd repo; touch .env.local .env.example 'src/my key.pem' src/secrets.py; truncate -s 11M demo.mp4");

        bundle("repo");
        assertThat(warnings)
                .satisfiesExactly(
                        secrets -> assertThat(secrets)
                                .endsWith(": .env.local, src/my key.pem. Leave one out with --exclude .env.local"),
                        large -> assertThat(large).contains("demo.mp4 (11 MiB)", "--exclude demo.mp4"));

        warnings.clear();
        selection = new FileSelection(List.of(".env.*"), List.of("*.mp4", ".env.local", "src/*.pem"));
        bundle("repo");
        assertThat(warnings).isEmpty();
        assertThat(sh("cd clone; git ls-files; git log --format=%s").lines())
                .containsExactly(
                        ".env.example",
                        ".gitignore",
                        "gone",
                        "src/a",
                        "src/secrets.py",
                        "Uncommitted changes",
                        "first");
    }

    @ParameterizedTest
    @ValueSource(strings = {"*.mp4", "media", "media/", "/src/media", "src/**/a.mp4"})
    void shouldNotSendAnExcludedFileInTheHistoryEither(String pattern) throws Exception {
        sh("cd repo; mkdir src/media; echo film > src/media/a.mp4; git add -A; git commit -qm film; git tag v1");
        selection = new FileSelection(List.of(), List.of(pattern));

        bundle("repo");

        assertThat(sh("cd clone; git log --all --format=%s; git ls-files").lines())
                .containsExactly("Start", ".gitignore", "gone", "src/a");
        assertThat(warnings).singleElement().asString().contains("history");
    }

    @Test
    void shouldSendTheTagsThatTheHistoryReachesAndNoOthers() throws Exception {
        sh("""
                cd repo; git tag -am one v1.0; git tag light; git checkout -qb side; git commit -q --allow-empty -m side
                git tag -am two v2.0; git checkout -q -; git commit -q --allow-empty -m second""");

        bundle("repo");

        assertThat(sh("git -C clone tag").lines()).containsExactly("light", "v1.0");
        assertThat(sh("git -C clone describe")).isEqualTo(sh("git -C repo describe"));
    }

    @Test
    void shouldSendCheckedOutSubmodulesAsFilesAndApplyChangesToThem() throws Exception {
        sh("""
                add='git -c protocol.file.allow=always submodule -q'
                for one in inner lib; do git init -q $one; (cd $one; echo $one > file; echo .env > .gitignore; git add -A; git commit -qm 1); done
                (cd lib; $add add ../inner; git commit -qm inner)
                cd repo; $add add ../lib vendor/lib; $add add ../inner unused; git commit -qm modules
                $add update --init --recursive; $add deinit -f unused
                cd vendor/lib; echo edited >> file; touch new .env big.mp4""");
        selection = new FileSelection(List.of("vendor/lib/.env"), List.of("*.mp4", ".git*"));

        bundle("repo");

        assertThat(sh("cd clone; git ls-files unused vendor; cat vendor/lib/file")
                        .lines())
                .containsExactly(
                        "unused",
                        "vendor/lib/.env",
                        "vendor/lib/file",
                        "vendor/lib/inner/file",
                        "vendor/lib/new",
                        "lib",
                        "edited");
        sh("cd clone; echo fixed > vendor/lib/inner/file; git diff > ../changes.patch");
        assertThat(open("repo").apply(folder.resolve("changes.patch"))).isTrue();
        assertThat(folder.resolve("repo/vendor/lib/inner/file")).hasContent("fixed");
    }

    @Test
    void shouldFindTheIgnoreRulesThatNoCommitHolds() throws Exception {
        sh("""
                cd repo; printf '# mine\\r\\n__pycache__/\\r\\n\\r\\n' > ../ignore; git config core.excludesFile ../ignore
                mkdir -p .git/info; echo /notes > .git/info/exclude""");

        assertThat(open("repo/src").ownIgnoreRules()).containsExactly("__pycache__/", "/notes");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--sparse-index", "--no-sparse-index"})
    void shouldApplyOutsideASparseCheckoutAndSendThatChangeNextTime(String kind) throws Exception {
        sh(
                "cd repo; mkdir docs; echo d > docs/kept; echo d > docs/old; echo d > docs/other; git add -A; git commit -qm docs");
        Path patch = patch("echo more >> docs/kept; git rm -q docs/old; echo n > docs/new; echo more >> src/a");
        sh("cd repo; git sparse-checkout set --cone " + kind + " src; echo mine >> src/a");

        assertThatThrownBy(() -> open("repo").apply(patch))
                .hasMessageContaining("src/a")
                .hasMessageNotContaining("docs");
        assertThat(sh("cd repo; ls; git status --short").lines()).containsExactly("gone", "src", " M src/a");

        sh("cd repo; git checkout -q src/a");
        assertThat(open("repo").apply(patch)).isTrue();
        assertThat(sh("cd repo; git status --short").lines())
                .containsExactly(" M docs/kept", " D docs/old", " M src/a", "?? docs/new");
        bundle("repo");
        assertThat(sh("cd clone; ls docs; cat docs/kept").lines()).containsExactly("kept", "new", "other", "d", "more");
    }

    @Test
    void shouldRefuseAFolderThatIsInNoCheckout() {
        assertThatThrownBy(() -> open(".")).hasMessageContaining("git init");
        assertThatThrownBy(() -> open("repo/.git")).hasMessageContaining("git init");
        assertThatThrownBy(() -> open("absent")).hasMessageContaining("is not a folder");
    }

    private LocalRepository open(String path) throws IOException {
        return LocalRepository.around(
                folder.resolve(path),
                ENVIRONMENT,
                new OwnFiles(folder.resolve("repo/.state"), folder.resolve("repo/conf/c.yaml")));
    }

    private byte[] bundle(String path) throws Exception {
        try (var scratch = Scratch.create()) {
            Path bundle = open(path).bundle(scratch, selection, warnings::add);
            sh("rm -rf clone; git clone -q " + bundle + " clone");
            return Files.readAllBytes(bundle);
        }
    }

    private Path patch(String change) throws Exception {
        sh("git clone -q repo fork; cd fork; " + change
                + "; git add -A; git diff --cached --binary > ../changes.patch");
        return folder.resolve("changes.patch");
    }

    private String sh(String script) throws Exception {
        var builder = new ProcessBuilder("sh", "-ec", script).directory(folder.toFile());
        builder.environment().clear();
        builder.environment().putAll(ENVIRONMENT);
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor())
                .as(new String(process.getErrorStream().readAllBytes(), UTF_8))
                .isZero();
        return output;
    }
}
