package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The commands that need no server. */
class OfflineCommandsTest {
    @Test
    void shouldVoteOnAFileAndNameABadLine() throws IOException {
        try (var user = new Installation("")) {
            user.write("answers.jsonl", """
                    {"task": "t", "answers": [{"agent": "a", "answer": "C"}, {"agent": "b", "answer": "**B**"}, {"agent": "c", "answer": "The answer is (B)."}]}
                    """);
            user.write("bad.jsonl", "{\"task\": \"t\"}\n");

            JsonNode result =
                    user.conclave("synthesize", "answers.jsonl").succeeded().json();

            assertThat(result.path("winner").asString()).isEqualTo("b");
            assertThat(result.path("consensus_level").asString()).isEqualTo("moderate");
            assertThat(user.conclave("synthesize", "bad.jsonl").exited(2).err()).contains("bad.jsonl:1: answers");
            assertThat(user.conclave("synthesize", "gone.jsonl").exited(2).err())
                    .contains("no such file");
        }
    }

    @Test
    void shouldSayThatAnImageNeedsAnEngine() throws IOException {
        try (var user = new Installation("")) {
            assertThat(user.conclave("image", "build").exited(1).err()).contains("No container engine answers");
        }
    }
}
