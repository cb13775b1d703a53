package dev.conclave.runapi.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.server.ResponseStatusException;

/** What is served, and under which policy. The acceptance tests drive the console in a browser. */
@Tag("server")
class ConsoleRoutesTest {
    private static final Path FILES =
            TestTools.checkout().resolve("run-api/src/main/resources/dev/conclave/runapi/console");

    private final ConsoleRoutes routes = new ConsoleRoutes();

    @Test
    void shouldServeThePageUnderAStrictPolicy() throws IOException {
        ResponseEntity<byte[]> page = routes.page();

        assertThat(page.getHeaders().getContentType()).hasToString("text/html;charset=UTF-8");
        assertThat(new String(page.getBody(), UTF_8)).contains("console/main.js");
        assertThat(page.getHeaders().getFirst("Content-Security-Policy"))
                .contains(
                        "default-src 'none'",
                        "frame-ancestors 'none'",
                        "require-trusted-types-for 'script'",
                        "trusted-types 'none'")
                .doesNotContain("unsafe", "*", "data:", "http");
    }

    @Test
    void shouldServeEveryFileOfTheConsole() throws IOException {
        List<Path> files;
        try (Stream<Path> all = Files.walk(FILES)) {
            files = all.filter(file -> Files.isRegularFile(file) && !file.endsWith("index.html"))
                    .toList();
        }

        assertThat(files).isNotEmpty();
        for (Path file : files) {
            assertThat(routes.file("/" + FILES.relativize(file)).getBody())
                    .as("%s", file)
                    .isEqualTo(Files.readAllBytes(file));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "/",
                "/kit",
                "/missing.js",
                "/index.html",
                "/ConsoleRoutes.class",
                "/kit/../main.js",
                "//main.js",
                "/../agents/roles/critic.md"
            })
    void shouldServeNothingElse(String path) {
        assertThatThrownBy(() -> routes.file(path))
                .isInstanceOfSatisfying(
                        ResponseStatusException.class,
                        refusal -> assertThat(refusal.getStatusCode()).isEqualTo(HttpStatus.NOT_FOUND));
    }
}
