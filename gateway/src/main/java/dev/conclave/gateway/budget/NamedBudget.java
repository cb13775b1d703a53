package dev.conclave.gateway.budget;

import dev.conclave.kit.budgets.Spender;
import dev.conclave.kit.document.Value;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One entry of the {@code budgets} section. With neither profiles nor owners it covers every run. */
record NamedBudget(
        String name, BigDecimal maxCostUsd, BudgetPeriod period, List<String> profiles, List<String> owners) {
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_-]{0,62}");
    private static final BigDecimal MOST_USD = BigDecimal.valueOf(1_000_000_000);

    static NamedBudget read(String name, Value budget, Collection<String> knownProfiles) {
        if (!NAME.matcher(name).matches()) {
            budget.problem("is not a valid name; use up to 63 letters, digits, - and _");
        }
        Value most = budget.get("max_cost_usd");
        Value period = budget.get("period");
        Value profiles = budget.get("profiles");
        Value owners = budget.get("owners");
        if (!most.isPresent()) {
            most.problem("is required; give the US dollars that one period may cost");
        }
        if (!period.isPresent()) {
            period.problem("is required; use day, week or month");
        }
        if (profiles.isPresent() && owners.isPresent()) {
            owners.problem("cannot stand beside profiles; make a budget for each");
        }
        return new NamedBudget(
                name,
                most.decimal(BigDecimal.ZERO, MOST_USD).orElse(BigDecimal.ZERO),
                period.oneOf(Stream.of(BudgetPeriod.values())
                                .map(BudgetPeriod::word)
                                .toList())
                        .map(word -> BudgetPeriod.valueOf(word.toUpperCase(Locale.ROOT)))
                        .orElse(BudgetPeriod.MONTH),
                names(profiles, item -> item.oneOf(knownProfiles)),
                names(owners, item -> Optional.of(Spender.ownerOf(item.text()))));
    }

    boolean covers(Spender spender) {
        return spender.isAmong(profiles, owners);
    }

    private static List<String> names(Value list, Function<Value, Optional<String>> reader) {
        if (list.isPresent() && list.json().isArray() && list.list().isEmpty()) {
            list.problem("is empty; name at least one, or remove the key to cover every run");
        }
        return list.list().stream()
                .flatMap(item -> reader.apply(item).stream())
                .distinct()
                .toList();
    }
}
