package dev.conclave.runapi.lineage;

import static java.util.Objects.requireNonNullElse;

import dev.conclave.kit.document.Document;
import dev.conclave.kit.document.Value;
import dev.conclave.runapi.runfile.RunFile;
import dev.conclave.scheduler.lineage.FollowUp;
import dev.conclave.scheduler.plan.AgentPlan;
import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.scheduler.state.AgentState;
import dev.conclave.scheduler.state.RunState;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lays the file of a follow-up over that of its parent, so that it inherits what it does not name. */
final class FollowUpFile {
    /** What {@code from} says. */
    record Origin(String run, @Nullable String agent) {}

    private static final Set<String> OF_WORKSPACE = Set.of("repository", "setup", "setup_cache", "files");

    private FollowUpFile() {}

    /** @throws RefusedException if {@code from} is at fault, or the file would change the workspace */
    static Origin originOf(RunFile file) {
        return file.read(Stream.concat(OF_WORKSPACE.stream(), Stream.of("from")).collect(Collectors.toSet()), root -> {
            for (String key : new TreeSet<>(OF_WORKSPACE)) {
                Value value = root.get(key);
                boolean onlyDirectory =
                        key.equals("repository") && value.entries().keySet().equals(Set.of("directory"));
                if (value.isPresent() && !onlyDirectory) {
                    value.problem("cannot go with from, since a follow-up has its parent's workspace; remove it");
                }
            }
            return new Origin(
                    root.get("from").get("run").text(),
                    root.get("from").get("agent").textOrNull());
        });
    }

    /** @param named whether the file names the agent to fork, which then has one fork unless it asks for more */
    static Document merge(Document own, Document parents, FollowUp followUp, boolean named) {
        Document base = parents.without("task", "dry_run");
        Document synthesis = own.part("synthesis");
        String strategy = synthesis.part("strategy").text().orElse(synthesis.has("check") ? "verified" : null);
        if (strategy != null && !strategy.equals(followUp.parent().plan().strategy())) {
            base = base.without("synthesis");
        }
        if (own.part("network").has("mode") && base.has("network")) {
            boolean keepsAsking = own.part("network").part("mode").text().equals(Optional.of("allowlist"));
            base = base.with("network", base.part("network").only(key -> keepsAsking && key.startsWith("ask")));
        }
        Document merged = own.without("from").over(base);
        if (own.has("agents") ? own.part("agents").items().isEmpty() : followUp.source() == null) {
            return merged;
        }
        if (merged.has("synthesis")
                && merged.part("synthesis").part("weights").text().isEmpty()
                && !synthesis.has("weights")) {
            // They name the agents that are replaced.
            merged = merged.with("synthesis", merged.part("synthesis").without("weights"));
        }
        return merged.with("agents", agents(own.part("agents").items(), parents, followUp, named));
    }

    /** An entry takes the keys of the forked agent, unless it names another driver. */
    private static List<Document> agents(List<Document> given, Document parents, FollowUp followUp, boolean named) {
        RunPlan plan = followUp.parent().plan();
        RunState state = followUp.parent().state();
        List<AgentState> candidates =
                state.candidates().stream().filter(state.panel()::takesPart).toList();
        AgentPlan model = plan.agent(
                requireNonNullElse(followUp.source(), candidates.getFirst().name()));
        Document keys =
                parents.part("agents").items().get(plan.agents().indexOf(model)).without("replicas", "after", "tier");
        if (given.isEmpty()) {
            return List.of(
                    named || candidates.size() == 1
                            ? keys
                            : keys.with("replicas", Integer.toString(candidates.size())));
        }
        Document shared = given.size() == 1 ? keys : keys.without("name");
        return given.stream()
                .map(entry -> entry.part("driver")
                                .text()
                                .filter(driver ->
                                        !driver.equals(model.settings().driver()))
                                .isPresent()
                        ? entry
                        : entry.over(shared))
                .toList();
    }
}
