package dev.conclave.synthesis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.kit.document.InvalidDocumentException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OfflineVoteTest {
    private static final String GOOD = """
            {"id": 1, "task": "t", "answers": [{"agent": "a", "answer": "1", "correct": true},\
            {"agent": "b", "answer": 2, "confidence": 87.5, "correct": false}, {"agent": "c", "answer": null, "correct": false}]}""";

    private final List<String> results = new ArrayList<>();

    @Test
    void shouldGiveOneResultForEachLineAsPeopleSaveThem() {
        OfflineVote.run("\uFEFF" + GOOD + "\r\n\r\n" + GOOD, "votes.jsonl", results::add);

        assertThat(results).hasSize(2).containsOnly("""
                {"strategy":"voting","final_answer":"2","winner":"b","confidence":33,"consensus_level":"deadlock",\
                "summary":"1 of 3 agents gave this answer: b. The vote was tied, and went to the more confident. c failed.",\
                "key_insights":[],"dissenting_views":["a: 1"],"follow_up_questions":[],"agent_count":3,"answered":2,\
                "standings":[],"skipped":[],"groups":[["b"],["a"]]}""");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"task": "t"                                                                | is not valid JSON
            {} {}                                                                       | is not valid JSON
            [1]                                                                         | is not a JSON object
            {"answers": [{"agent": "a", "answer": "1"}]}                                | task: must be text
            {"task": "t", "answers": []}                                                | answers: must be a list
            {"task": "t", "answers": ["1"]}                                             | answers[0]: must be an object
            {"task": "t", "answers": [{"answer": "1"}]}                                 | answers[0].agent: must be text
            {"task": "t", "answers": [{"agent": "a"}]}                                  | answers[0].answer: is required
            {"task": "t", "answers": [{"agent": "a", "answer": 1}, {"agent": "a", "answer": 1}]} | answers[1].agent: is used twice
            {"task": "t", "answers": [{"agent": "a", "answer": 1, "confidence": 0.9}]}  | answers[0].confidence: must be
            {"task": "t", "answers": [{"agent": "a", "answer": 1, "confidence": 101}]}  | answers[0].confidence: must be
            {"task": "t", "answers": [{"agent": "a", "answer": 1, "confidence": "9"}]}  | answers[0].confidence: must be
            """)
    void shouldNameTheLineAndTheFieldBeforeItGivesAnything(String line, String message) {
        assertThatThrownBy(() -> OfflineVote.run(GOOD + "\n\n" + line, "votes.jsonl", results::add))
                .isInstanceOf(InvalidDocumentException.class)
                .hasMessageStartingWith("votes.jsonl:3: " + message);
        assertThat(results).isEmpty();
    }

    @Test
    void shouldRefuseAnEmptyFile() {
        assertThatThrownBy(() -> OfflineVote.run("\n", "votes.jsonl", results::add))
                .hasMessageStartingWith("votes.jsonl: is empty");
    }

    @Test
    void shouldBoundTheListOfFaults() {
        assertThatThrownBy(() -> OfflineVote.run("x\n".repeat(60), "votes.jsonl", results::add))
                .hasMessageContaining("votes.jsonl:50:")
                .hasMessageEndingWith("has 10 more faults; mend these first");
    }

    @Test
    void shouldBeScoredByTheBenchmark(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("sample.jsonl"), GOOD + "\n" + GOOD.replace("87.5", "null"));

        assertThat(VotingBenchmark.report(folder).replaceAll(" +", " "))
                .contains(
                        "vote 50.0 % 1 of 2",
                        "vote, even lines 100.0 % 1 of 1",
                        "vote, odd lines 0.0 % 0 of 1",
                        "model a 100.0 % 2 of 2",
                        "consensus deadlock 50.0 % 1 of 2");
    }
}
