package dev.conclave.synthesis.strategies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.SynthesisCompleted;
import dev.conclave.schemas.SynthesisRequested;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EarlyStopTest {
    private static final List<String> ANSWERS = List.of("5", "5", "5 km", "5 m", "7", "7", "9");

    private final Random random = new Random(20);

    /** Agents end in a random order, and of those that are stopped, some still answer. */
    @Test
    void shouldNeverChangeTheWinnerOfAVote() {
        int stopped = 0;
        for (int trial = 0; trial < 3000; trial++) {
            SynthesisRequested whole = randomPanel();
            List<Candidate> firstTier = new ArrayList<>(whole.getCandidates());
            Collections.shuffle(firstTier, random);
            for (int ended = 1; ended < firstTier.size(); ended++) {
                List<Candidate> pending = firstTier.subList(ended, firstTier.size());
                SynthesisRequested interim = SynthesisRequested.newBuilder(whole)
                        .setStopEarly(true)
                        .setCandidates(firstTier.subList(0, ended))
                        .setPending(pending)
                        .build();
                if (Panels.answer(interim).getSettled()) {
                    stopped++;
                    Result early = finalResult(SynthesisRequested.newBuilder(whole)
                            .setStopEarly(true)
                            .setCandidates(whole.getCandidates().stream()
                                    .map(agent ->
                                            pending.contains(agent) && random.nextInt(4) > 0 ? cutOff(agent) : agent)
                                    .toList())
                            .build());

                    assertThat(early.getGroups().getFirst())
                            .as("trial %d: %s", trial, whole)
                            .containsAnyElementsOf(
                                    finalResult(whole).getGroups().getFirst());
                    break;
                }
            }
        }
        assertThat(stopped).isGreaterThan(500);
    }

    @Test
    void shouldStopOnlyOnceTheRestCannotEvenTie() {
        assertThat(isSettled(1, "4", "4")).isTrue();
        assertThat(isSettled(2, "4", "4")).isFalse();
        assertThat(isSettled(1, "4", "4", "5")).isFalse();
        assertThat(isSettled(1, "5", "5 km")).isFalse();
    }

    @Test
    void shouldTellTheNextTierWhatFailedAndGiveItATie() {
        SynthesisRequested split = Panels.answering("voting", "1", "2");
        split.setReserves(List.of(Panels.agent("strong", "3").setTier(2).build()));

        assertThat(Panels.answer(split).getNextTier().toString()).contains("\"answer\":\"2\"", "no_consensus");
        assertThat(finalResult(split).getWinner()).isEqualTo("strong");
    }

    private static boolean isSettled(int pending, String... answers) {
        SynthesisRequested request = Panels.answering("voting", answers);
        request.setPending(IntStream.range(0, pending)
                .mapToObj(i -> Panels.agent("late" + i, null).build())
                .toList());
        return Panels.answer(request).getSettled();
    }

    private static Result finalResult(SynthesisRequested request) {
        SynthesisCompleted answer = Panels.answer(request);
        return answer.getNextTier() == null
                ? answer.getResult()
                : finalResult(SynthesisRequested.newBuilder(request)
                        .setReserves(List.of())
                        .setCandidates(Stream.concat(request.getCandidates().stream(), request.getReserves().stream())
                                .toList())
                        .build());
    }

    private static Candidate cutOff(Candidate agent) {
        return Candidate.newBuilder(agent)
                .setStatus("cancelled")
                .setAnswer(null)
                .setUnneeded(true)
                .build();
    }

    private SynthesisRequested randomPanel() {
        SynthesisRequested request = Panels.request("voting");
        request.setCandidates(agents("a", 2 + random.nextInt(7), 1));
        request.setReserves(agents("r", Math.max(0, random.nextInt(7) - 3), 2));
        switch (random.nextInt(3)) {
            case 0 ->
                request.setWeights(request.getCandidates().stream()
                        .collect(Collectors.toMap(Candidate::getAgent, _ -> random.nextInt(30) / 10.0)));
            case 1 ->
                request.setReliabilities(
                        Map.of("m0", random.nextDouble(0.1, 0.95), "m1", random.nextDouble(0.1, 0.95), "m2", 0.7));
            default -> {}
        }
        return request;
    }

    private List<Candidate> agents(String prefix, int count, int tier) {
        return IntStream.range(0, count)
                .mapToObj(i -> (random.nextInt(10) == 0
                                ? Panels.failed(prefix + i, "timeout", "")
                                : Panels.agent(
                                        prefix + i, ANSWERS.get(random.nextInt(1 + random.nextInt(ANSWERS.size())))))
                        .setModel("m" + random.nextInt(4))
                        .setTier(tier)
                        .setConfidence(random.nextInt(100))
                        .build())
                .toList();
    }
}
