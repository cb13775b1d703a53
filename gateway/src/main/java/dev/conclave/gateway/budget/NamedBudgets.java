package dev.conclave.gateway.budget;

import dev.conclave.kit.budgets.Spender;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.Value;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/** The {@code budgets} section. */
public final class NamedBudgets {

    private final List<NamedBudget> all;

    private NamedBudgets(List<NamedBudget> all) {
        this.all = all;
    }

    public static NamedBudgets read(Configuration configuration, Value section) {
        Collection<String> written = configuration.asWritten().path("profiles").propertyNames();
        Collection<String> profiles = written.isEmpty() ? List.of("default") : written;
        return new NamedBudgets(section.entries().entrySet().stream()
                .map(entry -> NamedBudget.read(entry.getKey(), entry.getValue(), profiles))
                .sorted(Comparator.comparing(NamedBudget::name))
                .toList());
    }

    /** By name, which is the order in which every gateway locks them. */
    List<NamedBudget> all() {
        return all;
    }

    List<NamedBudget> covering(Spender spender) {
        return all.stream().filter(budget -> budget.covers(spender)).toList();
    }
}
