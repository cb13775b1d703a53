package dev.conclave.worker.builtin.models;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.worker.Fixture;
import dev.conclave.worker.json.WorkerJson;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConversationTest {
    private static final CallSettings SETTINGS =
            new CallSettings("m", "Be brief.", List.of(), List.of(), "key", null, null, null);

    @Test
    void shouldShortenOldResultsFirstAndDropTheThinkingThatTheyUnderlay() {
        Conversation trimmed = of(14, 10, 30_000).trimmed();

        assertThat(trimmed.isTooLong()).isFalse();
        assertThat(trimmed.rounds()).hasSize(14);
        assertThat(trimmed.rounds().getFirst().results().getFirst().text()).contains("[29600 characters left out]");
        assertThat(trimmed.rounds().getLast().results().getFirst().text()).hasSize(30_000);
        assertThat(WorkerJson.write(new MessagesApi(SETTINGS, 99).request(trimmed)))
                .doesNotContain("signature");
    }

    @Test
    void shouldDropWholeRoundsWhenTheModelsOwnTurnsAreTooLong() {
        Conversation trimmed = of(5, 100_000, 10).trimmed();

        assertThat(trimmed.rounds()).hasSize(2);
        assertThat(trimmed.opening()).isEqualTo("task\n\n[Your first 3 turns on this task are left out.]");
    }

    @Test
    void shouldShrinkUntilNothingIsLeftToTrim() {
        Conversation conversation = of(3, 10, 30_000);
        while (conversation.halved().size() < conversation.size()) {
            conversation = conversation.halved();
        }

        assertThat(conversation.rounds()).hasSize(1);
        assertThat(conversation.size()).isLessThan(1000);
    }

    @Test
    void shouldKeepWhatTheUserSaidWhenItsRoundIsDropped() {
        Conversation conversation = of(1, 100_000, 10).told("Use the logger");
        for (Round round : of(6, 100_000, 10).rounds()) {
            conversation = conversation.with(round);
        }

        Conversation trimmed = conversation.trimmed();

        assertThat(trimmed.dropped()).isPositive();
        assertThat(trimmed.opening()).containsOnlyOnce("Use the logger");
    }

    private static Conversation of(int rounds, int said, int result) {
        ModelTurn reply = new MessagesApi(SETTINGS, 99)
                .read(List.of(Fixture.json("""
                {"type": "message", "content": [{"type": "thinking", "thinking": "", "signature": "s"},
                  {"type": "tool_use", "id": "1", "name": "fs", "input": {"content": "%s"}}]}""".formatted("a".repeat(said)))))
                .orElseThrow();
        Conversation conversation = Conversation.about("task");
        for (int i = 0; i < rounds; i++) {
            conversation = conversation.with(
                    new Round(reply, List.of(new Round.Result("1", "b".repeat(result), false)), null));
        }
        return conversation;
    }
}
