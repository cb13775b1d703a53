package dev.conclave.bridge.reports;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.bridge.frames.ViolationException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RedactorTest {
    private static final String BODY = "A1b2".repeat(10);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sk-ant-api03-",
                "sk-proj-",
                "sk-or-v1-",
                "sk-",
                "ghp_",
                "ghs_",
                "github_pat_",
                "glpat-",
                "AIza",
                "xoxb-",
                "sk_live_",
                "npm_",
                "pypi-AgE",
                "hf_",
                "eyJhbGciOiJ9.eyJzdWIiOiJ9."
            })
    void shouldRedactAKeyWhereverItStands(String prefix) {
        for (String before : List.of("", "KEY=", "\"", "\\n", "\033[32m", "https://user:")) {
            assertThat(Redactor.redact(before + prefix + BODY + "@ end")).isEqualTo(before + "[REDACTED]@ end");
        }
    }

    @Test
    void shouldRedactATokenOfTheApi() {
        assertThat(Redactor.redact("CONCLAVE_TOKEN=conclave_" + "0f".repeat(32)))
                .isEqualTo("CONCLAVE_TOKEN=[REDACTED]");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "task-abcdefghijklmnopqrstuvwxyz",
                "sk-learn-is-a-library-for-machine-learning",
                "conclave-placeholder",
                "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
                "-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----"
            })
    void shouldLeaveOrdinaryTextAlone(String text) {
        assertThat(Redactor.redact(text)).isEqualTo(text);
    }

    @Test
    void shouldRedactAPrivateKeyWholeOrLineByLine() {
        String kind = "RSA PRIVATE KEY-----";
        String key = "a\n-----BEGIN " + kind + "\n" + BODY + "\nAB==\n-----END " + kind + "\nb";

        assertThat(Redactor.redact(key)).isEqualTo("a\n[REDACTED]\nb");
        assertThat(key.lines().map(new MultiLineRedactor()::redact))
                .containsExactly("a", "[REDACTED]", "[REDACTED]", "[REDACTED]", "-----END " + kind, "b");
    }

    @Test
    void shouldKeepJsonValidAndItsNumbersExact() {
        assertThat(Redactor.redactJson("{\"\\u0067hp_" + BODY + "\": [1.10, null, \"\\u0000\"]}"))
                .isEqualTo("{\"[REDACTED]\":[1.10,null,\"\uFFFD\"]}");
    }

    @Test
    void shouldRefuseWhatIsNotOneShallowJsonValue() {
        for (String text : List.of("", "{", "1 2", "[".repeat(301) + "]".repeat(301))) {
            assertThatThrownBy(() -> Redactor.redactJson(text)).isInstanceOf(ViolationException.class);
        }
    }
}
