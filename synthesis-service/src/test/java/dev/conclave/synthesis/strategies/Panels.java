package dev.conclave.synthesis.strategies;

import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.Failure;
import dev.conclave.schemas.SynthesisCompleted;
import dev.conclave.schemas.SynthesisRequested;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes requests, and answers them. */
final class Panels {
    private Panels() {}

    static Candidate.Builder agent(String name, Object answer) {
        return Candidate.newBuilder().setAgent(name).setStatus("succeeded").setAnswer(answer);
    }

    static Candidate.Builder failed(String name, String kind, String message) {
        return Candidate.newBuilder().setAgent(name).setStatus("failed").setFailure(new Failure(kind, message));
    }

    /** With agents named agent1, agent2 and so on. */
    static SynthesisRequested answering(String strategy, String... answers) {
        return request(
                strategy,
                IntStream.range(0, answers.length)
                        .mapToObj(i -> agent("agent" + (i + 1), answers[i]))
                        .toArray(Candidate.Builder[]::new));
    }

    static SynthesisRequested request(String strategy, Candidate.Builder... agents) {
        return SynthesisRequested.newBuilder()
                .setRound(1)
                .setStrategy(strategy)
                .setTask("Work it out")
                .setJudgeAvailable(true)
                .setCandidates(Stream.of(agents).map(Candidate.Builder::build).toList())
                .build();
    }

    static SynthesisCompleted answer(SynthesisRequested request) {
        return StrategySelector.answer("run", request, Object::toString);
    }

    static SynthesisCompleted judged(SynthesisRequested request, Candidate.Builder judge) {
        return answer(SynthesisRequested.newBuilder(request)
                .setRound(2)
                .setJudges(List.of(judge.build()))
                .build());
    }

    static Candidate.Builder verdict(String json) {
        return agent("judge", "See the output").setOutput(json);
    }
}
