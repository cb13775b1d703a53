package dev.conclave.synthesis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.conclave.kit.blobs.LargeValues;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.kit.kafka.EncodedRecord;
import dev.conclave.kit.kafka.RecordDecoder;
import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.JudgeRequest;
import dev.conclave.schemas.LargeValue;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.SynthesisCompleted;
import dev.conclave.schemas.SynthesisRequested;
import dev.conclave.schemas.Topics;
import dev.conclave.testing.TestPlatform;
import dev.conclave.testing.TopicProbe;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The service on a real broker, with the test in the scheduler's place. */
@Tag("server")
class SynthesisApplicationTest {
    private static final EventFactory EVENTS = new EventFactory("run-api", Clock.systemUTC());

    private static TestPlatform platform;
    private static TopicProbe<ConsumerRecord<String, byte[]>> topic;

    @BeforeAll
    static void start() throws Exception {
        platform = TestPlatform.create("");
        platform.start(SynthesisApplication.SERVICE);
        topic = new TopicProbe<>(platform.platform().kafka(), eventsTopic(), record -> record);
    }

    @AfterAll
    static void stop() throws Exception {
        topic.close();
        platform.close();
    }

    @Test
    void shouldAnswerARepeatedRequestWithTheSameEvent() {
        request("twice", 1, "voting", List.of(), "41", "42", "The answer is 42.");
        request("twice", 1, "voting", List.of(), "41", "42", "The answer is 42.");

        List<Event> answers = answers("twice", 2);

        assertThat(answers)
                .extracting(Event::getId)
                .containsOnly(EVENTS.ofRun("twice", EventTypes.SYNTHESIS_COMPLETED, "1")
                        .getId());
        assertThat(answers.getFirst().getSynthesisCompleted())
                .isEqualTo(answers.getLast().getSynthesisCompleted());
        assertThat(answers.getFirst().getSynthesisCompleted().getResult().getWinner())
                .isEqualTo("a2");
    }

    @Test
    void shouldVoteOnTheWholeOfLargeAnswersAndPassTheWinnerByReference() {
        String working = "Some working out. ".repeat(120_000);
        request("large", 1, "voting", List.of(), working + "Answer: 1", working + "Answer: 2", "2");

        Result result = answers("large", 1).getFirst().getSynthesisCompleted().getResult();

        assertThat(result.getConfidence()).isEqualTo(67);
        assertThat(result.getFinalAnswer()).isInstanceOf(LargeValue.class);
        assertThat(new LargeValues(platform.blobs()).whole(result.getFinalAnswer()))
                .isEqualTo(working + "Answer: 2");
    }

    @Test
    void shouldAskForAChairmanAndThenGiveItsVerdictUnderANewId() {
        request("chair", 1, "chairman", List.of(), "red", "blue");
        assertThat(answers("chair", 1).getFirst().getSynthesisCompleted().getJudges())
                .extracting(JudgeRequest::getName)
                .containsExactly("chairman");

        Candidate chairman = Candidate.newBuilder()
                .setAgent("chairman")
                .setStatus("succeeded")
                .setOutput("{\"final_answer\": \"purple\"}")
                .build();
        request("chair", 2, "chairman", List.of(chairman), "red", "blue");

        List<Event> answers = answers("chair", 2);
        assertThat(answers).extracting(Event::getId).doesNotHaveDuplicates();
        assertThat(answers.getLast().getSynthesisCompleted().getResult().getFinalAnswer())
                .isEqualTo("purple");
    }

    @Test
    void shouldEndARunWhoseAnswerIsMissingFromTheBlobStore() {
        request("missing", 1, "voting", List.of(), new LargeValue("start", "0".repeat(64), 100_000L));

        SynthesisCompleted answer = answers("missing", 1).getFirst().getSynthesisCompleted();

        assertThat(answer.getSucceeded()).isFalse();
        assertThat(answer.getResult().getSummary()).asString().contains("missing from the blob store");
    }

    @Test
    void shouldEndARunWhoseRequestNamesNoBlob() {
        request("nameless", 1, "voting", List.of(), new LargeValue("start", "not a hash", 100_000L));

        SynthesisCompleted answer = answers("nameless", 1).getFirst().getSynthesisCompleted();

        assertThat(answer.getSucceeded()).isFalse();
        assertThat(answer.getResult().getSummary()).asString().contains("hexadecimal");
    }

    @Test
    void shouldEndARunWhoseRequestCannotBeReadAndNeverDecodeOtherEvents() {
        byte[] text = "text".getBytes(UTF_8);
        platform.send(new EncodedRecord(eventsTopic(), "broken", text, Map.of()));
        platform.send(new EncodedRecord(eventsTopic(), "broken", text, Map.of(Topics.TYPE_HEADER, EventTypes.MESSAGE)));
        platform.send(new EncodedRecord(
                eventsTopic(), "broken", text, Map.of(Topics.TYPE_HEADER, EventTypes.SYNTHESIS_REQUESTED)));
        platform.publish(EVENTS.ofRun("broken", EventTypes.SYNTHESIS_REQUESTED, "1"));

        TopicProbe<String> deadLetters = platform.probeDeadLetters();
        deadLetters.await(reason -> reason.contains("no synthesis_requested detail"));

        assertThat(deadLetters.all()).hasSize(2);
        assertThat(answers("broken", 2))
                .extracting(Event::getSynthesisCompleted)
                .noneMatch(SynthesisCompleted::getSucceeded)
                .extracting(SynthesisCompleted::getRound)
                .containsOnly(0);
    }

    private static void request(String run, int round, String strategy, List<Candidate> judges, Object... answers) {
        Event event = EVENTS.ofRun(run, EventTypes.SYNTHESIS_REQUESTED, String.valueOf(round));
        event.setSynthesisRequested(SynthesisRequested.newBuilder()
                .setRound(round)
                .setStrategy(strategy)
                .setTask("Work it out")
                .setJudgeAvailable(true)
                .setJudges(judges)
                .setCandidates(IntStream.range(0, answers.length)
                        .mapToObj(i -> Candidate.newBuilder()
                                .setAgent("a" + (i + 1))
                                .setStatus("succeeded")
                                .setAnswer(answers[i])
                                .build())
                        .toList())
                .build());
        platform.publish(event);
    }

    private static List<Event> answers(String run, int atLeast) {
        return await().atMost(Duration.ofMinutes(1))
                .until(
                        () -> topic.all().stream()
                                .filter(record -> record.key().equals(run) && isAnswer(record))
                                .map(record -> RecordDecoder.decode(Topics.EVENTS, record))
                                .toList(),
                        answers -> answers.size() >= atLeast);
    }

    private static boolean isAnswer(ConsumerRecord<String, byte[]> record) {
        var type = record.headers().lastHeader(Topics.TYPE_HEADER);
        return type != null && new String(type.value(), UTF_8).equals(EventTypes.SYNTHESIS_COMPLETED);
    }

    private static String eventsTopic() {
        return platform.platform().kafka().nameOf(Topics.EVENTS);
    }
}
