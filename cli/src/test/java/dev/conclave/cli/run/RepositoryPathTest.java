package dev.conclave.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.Charset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RepositoryPathTest {
    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16", "windows-1252"})
    void shouldRewriteOnlyThePathInAnyEncoding(String encoding) {
        String file = "task: é # repository: {path: no}\nrepository:\n  path: ../my shop  # here\nagents: []\n";

        RepositoryPath found =
                RepositoryPath.in(file.getBytes(Charset.forName(encoding))).orElseThrow();

        assertThat(found.path()).isEqualTo("../my shop");
        assertThat(new String(found.replacedBy("abc"), UTF_8))
                .isEqualTo(file.replace("path: ../my shop", "\"bundle\": \"abc\""));
    }

    @Test
    void shouldKeepJsonValid() {
        String file = "{\n\t\"task\": \"🙂\",\n\t\"repository\": {\"path\": \".\"}\n}";

        assertThat(new String(
                        RepositoryPath.in(file.getBytes(UTF_8)).orElseThrow().replacedBy("abc"), UTF_8))
                .isEqualTo(file.replace("\"path\": \".\"", "\"bundle\": \"abc\""));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "task: t",
                "repository: {name: a/b}",
                "context: {repository: {path: .}}",
                "repository: {path: [",
                "repository: {path: }"
            })
    void shouldLeaveOtherFilesToTheServer(String file) {
        assertThat(RepositoryPath.in(file.getBytes(UTF_8))).isEmpty();
    }
}
