package dev.conclave.gateway.models;

import dev.conclave.kit.text.Texts;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * How a call asks to be served, or was served: its tier, its speed and its region.
 *
 * @param byField only those that it states
 */
record ServiceTiers(Map<String, String> byField) {
    static final ServiceTiers NONE = new ServiceTiers(Map.of());

    private static final List<String> FIELDS = List.of("service_tier", "serviceTier", "speed", "inference_geo");
    private static final Set<String> UNSTATED = Set.of("", "auto", "unspecified");
    private static final Set<String> STANDARD =
            Set.of("default", "standard", "standard_only", "on_demand", "global", "not_available");

    /** These, and over them what the fields of a request, a reply or its usage state. */
    ServiceTiers with(JsonNode holder) {
        ServiceTiers tiers = this;
        for (String field : FIELDS) {
            String tier = holder.path(field).stringValueOpt().orElse("").toLowerCase(Locale.ROOT);
            if (!UNSTATED.contains(tier)) {
                tiers = tiers.with(new ServiceTiers(Map.of(field, Texts.shorten(tier, 80))));
            }
        }
        return tiers;
    }

    ServiceTiers with(ServiceTiers others) {
        var all = new HashMap<>(byField);
        all.putAll(others.byField);
        return new ServiceTiers(all);
    }

    /** Without whatever the others state. */
    ServiceTiers without(ServiceTiers others) {
        var rest = new HashMap<>(byField);
        rest.keySet().removeAll(others.byField.keySet());
        return new ServiceTiers(rest);
    }

    /** Those that change the price, such as {@code priority} or {@code us}. */
    List<String> unusual() {
        return byField.values().stream()
                .filter(tier -> !STANDARD.contains(tier))
                .sorted()
                .toList();
    }
}
