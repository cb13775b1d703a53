package dev.conclave.gateway.git;

import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.schemas.GitPolicy;
import dev.conclave.schemas.Policy;
import java.util.List;

/** May an agent reach this repository at all? It is asked for reading too, and before anything is looked up. */
public final class RepositoryPolicy {
    private RepositoryPolicy() {}

    public static PolicyDecision decide(Policy policy, RepositoryName repository) {
        return patternsOf(policy).stream()
                .filter(repository::matches)
                .findFirst()
                .<PolicyDecision>map(pattern -> new PolicyDecision.Allowed("git.repositories has " + pattern))
                .orElseGet(() -> new PolicyDecision.Denied(
                        "policy",
                        "The repository %s is not granted under the profile '%s'. Ask for it in git.repositories."
                                .formatted(repository, policy.getProfile())));
    }

    public static boolean grants(Policy policy, RepositoryName repository) {
        return decide(policy, repository) instanceof PolicyDecision.Allowed;
    }

    public static List<String> patternsOf(Policy policy) {
        GitPolicy git = policy.getGit();
        return git == null ? List.of() : git.getRepositories();
    }
}
