package dev.conclave.runapi.runfile;

import dev.conclave.kit.document.Value;
import dev.conclave.kit.hosts.HostEntries;
import dev.conclave.kit.text.Texts;
import dev.conclave.runapi.profiles.PolicyKeys;
import dev.conclave.runapi.profiles.Profile;
import dev.conclave.scheduler.plan.AskRules;
import dev.conclave.scheduler.plan.RunAccess;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the keys that a profile bounds, and reports each that asks for more than it gives. */
final class ProfileLimits {
    private static final int ASK_SECONDS = 120;
    private static final int MOST_ASK_SECONDS = 3600;

    private final Profile profile;
    private final BiConsumer<Value, String> excess;

    ProfileLimits(Profile profile, BiConsumer<Value, String> excess) {
        this.profile = profile;
        this.excess = excess;
    }

    RunAccess access(Value network) {
        RunAccess given = profile.access();
        var added = new ArrayList<String>();
        for (Value item : PolicyKeys.hostItems(network.get("allow"))) {
            item.parse(HostEntries::normalise).ifPresent(entry -> {
                require(profile.admitsHost(entry), item, entry, "network.may_allow");
                added.add(entry);
            });
        }
        Value asked = network.get("mode");
        Optional<String> named = asked.oneOf(RunAccess.MODES);
        named.ifPresent(mode -> require(profile.admitsMode(mode), asked, "mode " + mode, "network.may_allow"));
        boolean opens = !added.isEmpty() && given.networkMode().equals(RunAccess.PRIVATE);
        String mode = named.orElse(opens ? RunAccess.ALLOWLIST : given.networkMode());
        if (!mode.equals(RunAccess.PRIVATE)) {
            return given.withNetwork(
                    mode,
                    Stream.concat(given.allow().stream(), added.stream())
                            .distinct()
                            .toList());
        }
        if (!added.isEmpty()) {
            network.get("allow").problem("has no effect with mode: private; remove it, or use mode: allowlist");
        }
        return given.withNetwork(mode, List.of());
    }

    /** Null unless the run wants its owner asked for a host that it lacks. */
    @Nullable
    AskRules ask(Value network, RunAccess access) {
        Value ask = network.get("ask");
        Value seconds = network.get("ask_seconds");
        int patience = seconds.integer(1, MOST_ASK_SECONDS).orElse(ASK_SECONDS);
        if (!ask.flag(false)) {
            if (seconds.isPresent() && !ask.isPresent()) {
                seconds.problem("has no effect without ask; remove it, or add ask: true");
            }
            return null;
        }
        if (access.networkMode().equals(RunAccess.PUBLIC)) {
            ask.problem("has no effect with mode: public; remove it, or use mode: allowlist");
        }
        require(!profile.approvable().isEmpty(), ask, "any further host", "network.may_allow");
        return new AskRules(profile.approvable(), patience);
    }

    List<String> webhooks(Value notify) {
        List<String> names = notify.texts().stream().distinct().toList();
        names.forEach(name ->
                require(profile.webhooks().contains(name), notify, "the webhook " + Texts.shorten(name, 80), "notify"));
        return names;
    }

    void checkBackend(Value place, String name) {
        require(profile.admitsBackend(name), place, "the backend " + name, "sandbox.may_use.backends");
    }

    void checkImage(Value place, String name) {
        require(profile.admitsImage(name), place, "the image " + name, "sandbox.may_use.images");
    }

    /** A time-out from the settings is only a default, so it gives way to the profile's limit. */
    int lowered(int timeoutSeconds) {
        return Math.min(
                timeoutSeconds, Objects.requireNonNullElse(profile.caps().timeoutSeconds(), Integer.MAX_VALUE));
    }

    Optional<Integer> timeoutSeconds(Value timeout) {
        Optional<Integer> asked = PolicyKeys.timeoutSeconds(timeout);
        Integer cap = profile.caps().timeoutSeconds();
        require(
                cap == null || asked.orElse(0) <= cap,
                timeout,
                "more than " + cap + " seconds",
                "limits.timeout_seconds");
        return asked;
    }

    @Nullable
    BigDecimal maxCostUsd(Value cost) {
        Optional<BigDecimal> asked = PolicyKeys.costUsd(cost);
        BigDecimal cap = profile.caps().maxCostUsd();
        if (cap != null && asked.isPresent()) {
            require(asked.get().compareTo(cap) <= 0, cost, "more than $" + cap.toPlainString(), "limits.max_cost_usd");
        }
        return asked.orElse(cap);
    }

    void checkAgentCount(Value agents, int count) {
        Integer cap = profile.caps().maxAgents();
        require(cap == null || count <= cap, agents, "more than " + cap + " agents", "limits.max_agents");
    }

    void checkRepository(Value place, String name) {
        require(
                profile.anyRepository() || profile.git().covers(name),
                place,
                "the repository " + name,
                "git.repositories");
    }

    void checkPush(Value place) {
        require(!profile.git().readOnly(), place, "a push", "git.read_only");
    }

    private void require(boolean admitted, Value place, String what, String key) {
        if (!admitted) {
            excess.accept(
                    place,
                    "the profile '%s' does not allow %s; ask for less, or have the operator widen profiles.%s.%s"
                            .formatted(profile.name(), what, profile.name(), key));
        }
    }
}
