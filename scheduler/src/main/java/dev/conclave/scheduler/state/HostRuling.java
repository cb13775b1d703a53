package dev.conclave.scheduler.state;

import dev.conclave.kit.hosts.HostEntries;
import dev.conclave.kit.hosts.HostRule;
import java.util.List;

/** A host entry that was allowed or denied for the rest of a run. A denial outranks an allowance. */
public record HostRuling(String entry, boolean allowed) {

    boolean covers(String otherEntry) {
        List<HostRule> own = HostEntries.rulesOf(entry);
        return HostEntries.rulesOf(otherEntry).stream()
                .allMatch(other -> own.stream().anyMatch(rule -> rule.covers(other)));
    }
}
