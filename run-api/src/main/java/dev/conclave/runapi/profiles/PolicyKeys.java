package dev.conclave.runapi.profiles;

import dev.conclave.kit.document.Value;
import dev.conclave.kit.sandboxes.BackendKind;
import dev.conclave.scheduler.plan.SandboxPlan;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the values that profiles, settings and run files have in common. */
public final class PolicyKeys {
    private static final List<String> BACKENDS = Stream.concat(
                    Stream.of(SandboxPlan.AUTO), BackendKind.all().stream().map(BackendKind::alias))
            .toList();
    private static final Pattern IMAGE = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._/:@-]{0,511}");
    private static final int MAX_TIMEOUT_SECONDS = 30 * 24 * 3600;
    private static final BigDecimal MAX_COST_USD = BigDecimal.valueOf(1_000_000);

    /** Every task and grant carries the list, and must fit in a record. */
    private static final int MAX_HOSTS = 500;

    private PolicyKeys() {}

    public static Optional<String> backend(Value value) {
        return value.oneOf(BACKENDS);
    }

    public static Optional<String> image(Value value) {
        return value.parse(name -> {
            if (!IMAGE.matcher(name).matches()) {
                throw new IllegalArgumentException("is not an image's name; write one such as python:3.11");
            }
            return name;
        });
    }

    public static Optional<Integer> timeoutSeconds(Value value) {
        return value.integer(1, MAX_TIMEOUT_SECONDS);
    }

    public static Optional<Integer> memoryMb(Value value) {
        return value.integer(64, 16 << 20);
    }

    public static Optional<Integer> maxConcurrent(Value value) {
        return value.integer(1, 10_000);
    }

    public static Optional<BigDecimal> costUsd(Value value) {
        return value.decimal(BigDecimal.ZERO, MAX_COST_USD);
    }

    /** The items of a list of host entries. */
    public static List<Value> hostItems(Value list) {
        List<Value> items = list.list();
        if (items.size() > MAX_HOSTS) {
            list.problem("has more than " + MAX_HOSTS + " entries; cover several with one such as *.example.org");
            return List.of();
        }
        return items;
    }
}
