package dev.conclave.runapi.profiles;

import dev.conclave.kit.hosts.HostEntries;
import dev.conclave.kit.hosts.HostRule;
import dev.conclave.scheduler.plan.AgentSettings;
import dev.conclave.scheduler.plan.GitRules;
import dev.conclave.scheduler.plan.RunAccess;
import dev.conclave.scheduler.plan.SandboxPlan;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.PatternMatchUtils;

/**
 * One profile.
 *
 * @param sandbox the sandbox of a run that asks for no other
 * @param backends the further backends that a run may name
 * @param images the further images that a run may name, where {@code *} stands for any text
 * @param access what a run that asks for nothing may reach
 * @param mayAllow the host entries that a run may add
 * @param agents defaults for agents, by name
 * @param anyRepository whether a run may name any repository, and is then granted that one
 * @param webhooks the names of those that a run may notify
 */
public record Profile(
        SandboxRules sandbox,
        List<String> backends,
        List<String> images,
        Caps caps,
        RunAccess access,
        List<String> mayAllow,
        Map<String, AgentSettings> agents,
        GitRules git,
        boolean anyRepository,
        List<String> webhooks) {
    /** In {@code may_allow}, any public host. In {@code images}, any text. */
    static final String ANY = "*";

    /** The profile's {@code sandbox}. A null leaves the value to the backend's settings. */
    public record SandboxRules(
            String backend,
            @Nullable String image,
            @Nullable Integer memoryMb,
            double cpus,
            String user,
            List<SandboxPlan.HostMount> mounts,
            @Nullable Integer shmMb,
            @Nullable String runtime) {}

    /** The profile's {@code limits}. Null is no limit. The last two hold over all its runs together. */
    public record Caps(
            @Nullable BigDecimal maxCostUsd,
            @Nullable Integer maxAgents,
            @Nullable Integer timeoutSeconds,
            @Nullable Integer maxConcurrent,
            @Nullable Integer maxQueuedRuns) {}

    public String name() {
        return access.profile();
    }

    public boolean admitsBackend(String backend) {
        return backend.equals(sandbox.backend()) || backends.contains(backend);
    }

    public boolean admitsImage(String image) {
        return image.equals(sandbox.image())
                || images.stream().anyMatch(pattern -> PatternMatchUtils.simpleMatch(pattern, image));
    }

    public boolean admitsMode(String mode) {
        return switch (mode) {
            case RunAccess.PUBLIC -> admitsAnyHost();
            case RunAccess.ALLOWLIST -> !access.networkMode().equals(RunAccess.PRIVATE) || !mayAllow.isEmpty();
            default -> true;
        };
    }

    /** Whether all that the entry matches is within {@code allow} and {@code may_allow}. */
    public boolean admitsHost(String entry) {
        if (admitsAnyHost()) {
            return true;
        }
        List<HostRule> ceiling = Stream.concat(access.allow().stream(), mayAllow.stream())
                .flatMap(own -> HostEntries.rulesOf(own).stream())
                .toList();
        return HostEntries.rulesOf(entry).stream()
                .allMatch(wanted -> ceiling.stream().anyMatch(rule -> rule.covers(wanted)));
    }

    /** The entries within which a host can be allowed while a run goes on. */
    public List<String> approvable() {
        return admitsAnyHost() ? List.of(ANY) : mayAllow;
    }

    private boolean admitsAnyHost() {
        return access.networkMode().equals(RunAccess.PUBLIC) || mayAllow.contains(ANY);
    }
}
