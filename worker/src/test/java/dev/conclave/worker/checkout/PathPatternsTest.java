package dev.conclave.worker.checkout;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PathPatternsTest {
    @ParameterizedTest
    @CsvSource({
        "tests/**, tests/a/b.py, true", "tests/**, src/tests/a.py, false", "tests, src/tests/a.py, true",
                "tests/, src/tests/a.py, true",
        "/tests, src/tests/a.py, false", "./tests, tests/a.py, true", "tests, contests/a.py, false",
                "*.test.js, a/b.test.js, true",
        "src/*.c, src/a/b.c, false", "src/**/*.c, src/b.c, true", "**/a?c, x/y/abc, true", "a*b*c, aXbXbXd, false"
    })
    void shouldMatchAsAGitignoreDoes(String pattern, String path, boolean matches) {
        assertThat(new PathPatterns(List.of(pattern)).match(path)).isEqualTo(matches);
    }

    @ParameterizedTest
    @CsvSource({
        "src/test/java/ATest.java, true",
        "pkg/a_test.go, true",
        "test_a.py, true",
        "test.js, true",
        "latest.js, false",
        "src/main/A.java, false"
    })
    void shouldKnowTheUsualTests(String path, boolean isTest) {
        assertThat(PathPatterns.TESTS.match(path)).isEqualTo(isTest);
    }
}
