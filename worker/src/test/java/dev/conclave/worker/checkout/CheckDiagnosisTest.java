package dev.conclave.worker.checkout;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CheckDiagnosisTest {
    @TempDir
    Path root;

    @BeforeEach
    void makeTheProject() throws IOException {
        write(
                "package.json",
                "{\"name\": \"shop\", \"devDependencies\": {\"chai\": \"4\", \"@scope/kit\": \"1\", \"sibling\": \"*\"}}");
        write("node_modules/sibling/package.json", "{}");
        write("packages/api/package.json", "{}");
        write("packages/api/node_modules/left-pad/package.json", "{}");
        write("web/package.json", "{}");
        write("requirements-dev.txt", "PyYAML>=6\r\ntyping-extensions\r\n");
        write("pyproject.toml", "[project]\nname = \"planned\"\ndependencies = [\"requests[socks]>=2\"]\n");
        write("src/shop/__init__.py", "");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
            npm error Missing script: "test"                                                  | in web, packages/api.
            npm ERR! missing script: test                                                     | --dir
            npm error enoent Could not read package.json: Error: ENOENT: no such file         | --dir
            Error: no test specified                                                          | --check
            error Command "test" not found.                                                   | --dir
            make: *** No rule to make target 'test'.  Stop.                                   | --dir
            error: could not find `Cargo.toml` in `/workspace` or any parent directory        | --dir
            pattern ./...: directory prefix . does not contain main module or its selected dependencies | --dir
            [ERROR] The goal you specified requires a project to execute but there is no POM in this directory (/workspace). | --dir
            /usr/bin/python3: No module named pytest                                          | --setup
            make: *** [Makefile:2: test] Error 127                                            | --setup
            Error: Cannot find module 'chai'                                                  | chai is not installed
            Error [ERR_MODULE_NOT_FOUND]: Cannot find package '@scope/kit' imported from /a.js | --setup
            E   ModuleNotFoundError: No module named 'yaml'                                   | yaml is not installed
            E   ModuleNotFoundError: No module named 'typing_extensions'                      | --setup
            E   ModuleNotFoundError: No module named 'requests'                               | --setup
            E   ModuleNotFoundError: No module named 'shop'                                   | --setup
            [ERROR] Plugin org.apache.maven.plugins:maven-resources-plugin:3.3.1 or one of its dependencies could not be resolved: | --allow
            ===== no tests ran in 0.01s =====                                                 | synthesis.protect
            ^\033[1mNo tests found, exiting with code 1\033[22m^                              | --check
            """)
    void shouldStopARunWhoseCheckRanNoTest(String line, String advice) {
        CheckDiagnosis found =
                diagnose("> earlier output\n\n" + line + "\nmore").orElseThrow();

        assertThat(found.hopeless()).isTrue();
        assertThat(found.advice()).contains(advice);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Error: Cannot find module '../mul'",
                "Error: Cannot find module 'sibling/new-file'",
                "Error: Cannot find module 'unlisted'",
                "E   ModuleNotFoundError: No module named 'planned'",
                "E   ModuleNotFoundError: No module named 'shop.discounts'",
                "E   ImportError: cannot import name 'mul' from 'shop'",
                "/usr/bin/python3: No module named cli",
                "tests/run.sh: 3: mul: not found",
                "make: *** No rule to make target 'mul.o', needed by 'test'.  Stop.",
                "make: *** [Makefile:2: test] Error 1",
                "AssertionError: expected 'npm error Missing script: x' to equal ''",
                "[ERROR] /workspace/src/test/java/MulTest.java:[5,9] cannot find symbol",
                "./mul_test.go:6:5: undefined: Mul\nFAIL\tshop [build failed]",
                "TypeError: process.env.PORT not found",
                ""
            })
    void shouldLetAgentsStartWhereAPatchCanMendIt(String output) {
        assertThat(diagnose(output)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"1 failed, 12 passed in 0.3s", "# pass 3", "  4 passing (9ms)", "ok  \tshop/a\t0.1s"})
    void shouldOnlyHintOnceATestHasPassed(String tally) {
        assertThat(diagnose("Error: Cannot find module 'chai'\n" + tally)
                        .orElseThrow()
                        .hopeless())
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
            Error: connect ECONNREFUSED 127.0.0.1:5432                        | --start
            sh: 1: .: cannot open ./.env.test: No such file                   | ignores .env.test, send it with --include
            Error: ENOENT: no such file or directory, open '/workspace/.env'  | ignores .env, send
            """)
    void shouldHintAtWhatTheTestsExpectAroundThem(String output, String advice) {
        CheckDiagnosis found = diagnose(output).orElseThrow();

        assertThat(found.hopeless()).isFalse();
        assertThat(found.advice()).contains(advice);
    }

    @Test
    void shouldLetAgentsWriteTheFirstTestsWhereNoneAreProtected() {
        assertThat(CheckDiagnosis.of(5, "no tests ran in 0.01s", false, new ManifestFinder(root, root)))
                .isEmpty();
    }

    @Test
    void shouldStopForAProgramThatCannotBeExecuted() {
        assertThat(CheckDiagnosis.of(126, "sh: 1: ./ci.sh: Permission denied", true, new ManifestFinder(root, root)))
                .hasValueSatisfying(found -> assertThat(found.advice()).contains("chmod +x"));
    }

    private Optional<CheckDiagnosis> diagnose(String output) {
        return CheckDiagnosis.of(1, output, true, new ManifestFinder(root, root));
    }

    private void write(String name, String content) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        Files.writeString(root.resolve(name), content);
    }
}
