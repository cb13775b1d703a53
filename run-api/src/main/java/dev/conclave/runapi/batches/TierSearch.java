package dev.conclave.runapi.batches;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the cheapest tiers that would have passed as many of a batch's tasks as its best agent. It replays what a run
 * does: a check settles a task when it passes, and a vote when its agents agree, rightly or not.
 */
final class TierSearch {
    /** The search takes the cube of this. */
    static final int MAX_AGENTS = 40;

    private static final int MAX_TIERS = 3;

    /** The agents of each tier, and how many tasks they pass at what cost in all. */
    record Choice(List<List<String>> tiers, int passed, double costUsd) {}

    /** One tier's agents, the tasks that end with it, and those on which it is right. */
    private record Stage(List<String> agents, BitSet settles, BitSet right, IntToDoubleFunction costUsd) {}

    private final List<Stage> stages = new ArrayList<>();
    private final int tasks;
    private final Choice bestAgent;
    private Choice cheapest;

    /** The records are of the same tasks, and there is at least one. */
    TierSearch(List<AgentRecord> records) {
        tasks = records.getFirst().passed().size();
        for (AgentRecord one : records) {
            stages.add(stage(
                    List.of(one),
                    task -> one.checked() ? one.passed().get(task) : one.sides().get(task) >= 0));
        }
        bestAgent = stages.stream()
                .map(stage -> new Choice(
                        List.of(stage.agents()),
                        stage.right().cardinality(),
                        IntStream.range(0, tasks).mapToDouble(stage.costUsd()).sum()))
                .min(Comparator.comparingInt(Choice::passed).reversed().thenComparingDouble(Choice::costUsd))
                .orElseThrow();
        cheapest = bestAgent;
        BitSet all = where(_ -> true);
        if (records.getFirst().checked()) {
            stages.forEach(first -> extend(new Choice(List.of(), 0, 0), all, first, MAX_TIERS));
            return;
        }
        for (int i = 0; i < records.size(); i++) {
            for (AgentRecord other : records.subList(i + 1, records.size())) {
                List<Integer> sides = records.get(i).sides();
                Stage pair = stage(
                        List.of(records.get(i), other),
                        task -> sides.get(task) >= 0
                                && sides.get(task).equals(other.sides().get(task)));
                extend(new Choice(List.of(), 0, 0), all, pair, 2);
            }
        }
    }

    int tasks() {
        return tasks;
    }

    Choice bestAgent() {
        return bestAgent;
    }

    /** The best agent alone, where nothing is cheaper. */
    Choice cheapest() {
        return cheapest;
    }

    private void extend(Choice before, BitSet open, Stage next, int tiersLeft) {
        var won = (BitSet) next.right().clone();
        won.and(open);
        int passed = before.passed() + won.cardinality();
        if (tiersLeft == 1 && passed < bestAgent.passed()) {
            return;
        }
        double cost =
                before.costUsd() + open.stream().mapToDouble(next.costUsd()).sum();
        if (cost >= cheapest.costUsd()) {
            return;
        }
        var choice = new Choice(
                Stream.concat(before.tiers().stream(), Stream.of(next.agents())).toList(), passed, cost);
        if (passed >= bestAgent.passed()) {
            cheapest = choice;
            return;
        }
        var left = (BitSet) open.clone();
        left.andNot(next.settles());
        for (Stage later : stages) {
            if (choice.tiers().stream().noneMatch(tier -> tier.containsAll(later.agents()))) {
                extend(choice, left, later, tiersLeft - 1);
            }
        }
    }

    private Stage stage(List<AgentRecord> members, IntPredicate settles) {
        double[] costs = IntStream.range(0, tasks)
                .mapToDouble(task -> members.stream()
                        .mapToDouble(member -> member.costsUsd().get(task))
                        .sum())
                .toArray();
        return new Stage(
                members.stream().map(AgentRecord::agent).toList(),
                where(settles),
                where(task ->
                        members.stream().allMatch(member -> member.passed().get(task))
                                && (members.size() == 1 || settles.test(task))),
                task -> costs[task]);
    }

    private BitSet where(IntPredicate test) {
        return IntStream.range(0, tasks).filter(test).collect(BitSet::new, BitSet::set, BitSet::or);
    }
}
