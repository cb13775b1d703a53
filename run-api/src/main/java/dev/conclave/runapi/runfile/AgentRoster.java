package dev.conclave.runapi.runfile;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.document.Value;
import dev.conclave.runapi.agents.NameRule;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The names of a run's agents, and the order that {@code after} puts them in. */
final class AgentRoster {
    /**
     * One entry of {@code agents}.
     *
     * @param name as written
     * @param members the name of each replica
     */
    record Entry(Value value, String name, List<String> members) {}

    private final List<Entry> entries = new ArrayList<>();

    /** By every name that {@code after} may use: those of the entries, and those of the replicas. */
    private final Map<String, Entry> owners = new LinkedHashMap<>();

    private int size;

    AgentRoster(Value agents, int maxAgents) {
        List<Value> items = agents.list();
        if (items.isEmpty()) {
            agents.problem((agents.isPresent() ? "is empty" : "is required")
                    + "; list at least one, such as [{name: solver}]");
        }
        for (int i = 0; i < items.size() && size <= maxAgents; i++) {
            add(items.get(i), items.size() == 1 ? "agent" : "agent-" + (i + 1), maxAgents);
        }
        if (size > maxAgents) {
            agents.problem("has more than the limit of " + maxAgents
                    + " agents, replicas included (limits.request_agents); use fewer");
        }
    }

    List<Entry> entries() {
        return entries;
    }

    int size() {
        return size;
    }

    /** The agents that the entry comes after, replicas spelled out. */
    List<String> predecessorsOf(Entry entry) {
        List<String> names = entry.value().get("after").list().stream()
                .flatMap(item -> item.oneOf(owners.keySet()).stream())
                .flatMap(name -> {
                    Entry owner = requireNonNull(owners.get(name));
                    return owner.name().equals(name) ? owner.members().stream() : Stream.of(name);
                })
                .distinct()
                .toList();
        var path = new ArrayList<>(List.of(entry.name()));
        if (leadsBack(entry, path, new HashSet<>())) {
            entry.value()
                    .get("after")
                    .problem("makes a cycle: " + String.join(" after ", path) + "; remove one of these links");
        }
        return names;
    }

    private void add(Value agent, String fallbackName, int maxAgents) {
        Value nameKey = agent.get("name");
        String name = nameKey.parse(NameRule::check).orElse(fallbackName);
        List<String> members = agent.get("replicas")
                .integer(1, maxAgents)
                .map(count -> IntStream.rangeClosed(1, count)
                        .mapToObj(i -> name + "-" + i)
                        .toList())
                .orElse(List.of(name));
        if (members.getLast().length() > NameRule.MAX_LENGTH) {
            nameKey.problem("is over 63 characters once the number of a replica is added; shorten it");
        }
        var entry = new Entry(agent, name, members);
        for (String claimed :
                Stream.concat(Stream.of(name), members.stream()).distinct().toList()) {
            Entry earlier = owners.putIfAbsent(claimed, entry);
            if (earlier != null) {
                nameKey.problem(
                        earlier.name().equals(name)
                                ? "'" + name + "' is the name of an earlier agent; rename one, or use replicas"
                                : "'" + name + "' and '" + earlier.name() + "' both give an agent named '" + claimed
                                        + "'; rename one");
            }
        }
        entries.add(entry);
        size += members.size();
    }

    /** Whether a chain of {@code after} from here reaches the start of the path, which then holds that chain. */
    private boolean leadsBack(Entry from, List<String> path, Set<String> visited) {
        for (Value item : from.value().get("after").list()) {
            Entry next = owners.get(item.text());
            if (next != null && visited.add(next.name())) {
                path.add(next.name());
                if (next.name().equals(path.getFirst()) || leadsBack(next, path, visited)) {
                    return true;
                }
                path.removeLast();
            }
        }
        return false;
    }
}
