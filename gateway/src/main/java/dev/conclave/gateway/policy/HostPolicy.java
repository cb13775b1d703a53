package dev.conclave.gateway.policy;

import dev.conclave.kit.hosts.HostEntries;
import dev.conclave.kit.hosts.HostRule;
import dev.conclave.schemas.Policy;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * May an agent reach this host? It is decided on the name alone, so a denied name is never looked up.
 *
 * @param guarded the hosts of providers and forges, where a connection would go round the budget or the git rules.
 *     Only an entry that names such a host exactly opens it.
 */
public record HostPolicy(List<HostRule> guarded) {
    private static final List<String> ALWAYS_GUARDED = List.of(
            "api.anthropic.com",
            "api.openai.com",
            "openrouter.ai",
            "github.com",
            "github.com:22",
            "www.github.com",
            "api.github.com",
            "gist.github.com",
            "ssh.github.com",
            "ssh.github.com:22",
            "uploads.github.com");

    /** Guards the well-known providers and GitHub, and these too. */
    public static HostPolicy guarding(Collection<Destination> more) {
        return new HostPolicy(Stream.concat(
                        ALWAYS_GUARDED.stream().map(HostRule::parse),
                        more.stream().map(Destination::entry))
                .toList());
    }

    public PolicyDecision decide(Policy policy, Destination destination) {
        if (entryFor(policy.getDeny(), destination).isPresent()) {
            return denied(policy, destination, "it was denied for this run, or nobody allowed it in time.");
        }
        Optional<String> approved =
                entryFor(isGuarded(destination) ? exact(policy.getApproved()) : policy.getApproved(), destination);
        if (approved.isPresent()) {
            return new PolicyDecision.Allowed(approved.get() + " was allowed for this run");
        }
        if (!hasNetwork(policy)) {
            return denied(
                    policy,
                    destination,
                    "the network mode is " + policy.getNetworkMode()
                            + ". Ask for network.mode: allowlist, with '%s' in network.allow.");
        }
        if (names(policy, destination)) {
            return new PolicyDecision.Allowed("network.allow has " + destination.entry());
        }
        if (isGuarded(destination)) {
            return denied(
                    policy,
                    destination,
                    "it belongs to a model provider or a forge, which no wildcard, preset or public mode opens."
                            + " Use $CONCLAVE_GATEWAY, or ask for exactly '%s' in network.allow.");
        }
        Optional<String> entry = entryFor(policy.getAllow(), destination);
        if (entry.isPresent()) {
            return new PolicyDecision.Allowed("network.allow has " + entry.get());
        }
        return policy.getNetworkMode().equals("public")
                ? new PolicyDecision.Allowed("network.mode is public")
                : denied(policy, destination, "no entry of network.allow matches it. Ask for '%s' in network.allow.");
    }

    /** The same for a web tool, whose own list can only narrow what the network allows. */
    public PolicyDecision decide(Policy policy, String tool, Destination destination) {
        PolicyDecision verdict = decide(policy, destination);
        return verdict instanceof PolicyDecision.Allowed && !toolAdmits(policy, tool, destination)
                ? denied(policy, destination, tool + " has a list of its own. Ask for '%s' in that list.")
                : verdict;
    }

    /** Whether it is denied now, and the run's owner may yet be asked for it. A guarded host is never asked for. */
    public boolean awaitsApproval(Policy policy, Destination destination) {
        return (policy.getMayAsk().contains("*")
                        || entryFor(policy.getMayAsk(), destination).isPresent())
                && entryFor(policy.getDeny(), destination).isEmpty()
                && !isGuarded(destination)
                && decide(policy, destination) instanceof PolicyDecision.Denied;
    }

    private boolean isGuarded(Destination destination) {
        return guarded.stream().anyMatch(rule -> rule.matches(destination.host(), destination.port()));
    }

    /** False for the private mode, and for any mode that this release does not know. */
    public static boolean hasNetwork(Policy policy) {
        return Set.of("allowlist", "public").contains(policy.getNetworkMode());
    }

    /** Whether the tool has no list of its own, or one that matches. */
    public static boolean toolAdmits(Policy policy, String tool, Destination destination) {
        List<String> entries = policy.getToolAllow().get(tool);
        return entries == null || entryFor(entries, destination).isPresent();
    }

    /** Whether an entry that is neither a wildcard nor a preset matches. */
    public static boolean names(Policy policy, Destination destination) {
        return entryFor(exact(policy.getAllow()), destination).isPresent();
    }

    private static List<String> exact(List<String> entries) {
        return entries.stream()
                .filter(entry -> !HostEntries.isPreset(entry) && !entry.contains("*"))
                .toList();
    }

    private static Optional<String> entryFor(List<String> entries, Destination destination) {
        return entries.stream()
                .filter(entry -> rulesOf(entry).anyMatch(rule -> rule.matches(destination.host(), destination.port())))
                .findFirst();
    }

    private static Stream<HostRule> rulesOf(String entry) {
        try {
            return HostEntries.rulesOf(entry).stream();
        } catch (IllegalArgumentException e) {
            // A preset of a later release, say. It opens nothing.
            return Stream.empty();
        }
    }

    private static PolicyDecision denied(Policy policy, Destination destination, String why) {
        return new PolicyDecision.Denied(
                "host",
                destination + " is not allowed under the profile '" + policy.getProfile() + "': "
                        + why.replace("%s", destination.entry().toString()));
    }
}
