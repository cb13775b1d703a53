package dev.conclave.gateway.git.wire;

import dev.conclave.gateway.git.BranchOwnershipStore;
import dev.conclave.gateway.git.Globs;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.schemas.GitPolicy;
import java.util.List;
import java.util.Optional;
import org.eclipse.jgit.lib.Constants;

/**
 * May this agent move this ref? A refusal is one line of git's status report: the rule, and a command that would work.
 *
 * @param defaultRef the repository's default branch, by its full name
 */
record PushPolicy(GitPolicy rules, String runId, String agent, String defaultRef) {
    enum Kind {
        CREATE,
        ADVANCE,
        REWRITE,
        DELETE
    }

    /**
     * One ref of a push.
     *
     * @param owner who last created a branch of that name through the gateway
     */
    record Change(String ref, Kind kind, Optional<BranchOwnershipStore.Owner> owner) {}

    PolicyDecision decide(Change change) {
        if (rules.getReadOnly()) {
            return new PolicyDecision.Denied(
                    "policy", "git.read_only forbids every push; leave your changes in the workspace");
        }
        if (!change.ref().startsWith(Constants.R_HEADS)) {
            return denied("only branches may be pushed, not tags or other refs", ownBranch());
        }
        String branch = change.ref().substring(Constants.R_HEADS.length());
        Optional<BranchOwnershipStore.Owner> own = change.owner()
                .filter(owner -> owner.runId().equals(runId) && owner.agent().equals(agent));
        if (change.ref().equals(defaultRef)
                && own.filter(BranchOwnershipStore.Owner::founding).isEmpty()) {
            return denied(branch + " is the default branch", ownBranch());
        }
        if (rules.getProtectedBranches().stream().anyMatch(pattern -> Globs.matches(pattern, ".*", branch))) {
            return denied(branch + " is in git.protected_branches", ownBranch());
        }
        if (!branch.startsWith(rules.getBranchPrefix())) {
            return denied("a branch must start with " + rules.getBranchPrefix(), ownBranch());
        }
        if (change.kind() == Kind.CREATE) {
            return new PolicyDecision.Allowed("a new branch under git.branch_prefix");
        }
        if (change.kind() == Kind.ADVANCE && branch.equals(rules.getInheritedBranch())) {
            return new PolicyDecision.Allowed("the branch of the pull request that this run adds to");
        }
        if (own.isEmpty()) {
            return denied(
                    "you may change only a branch that you created",
                    branch.equals(ownBranch()) ? branch + "-2" : ownBranch());
        }
        if (change.kind() == Kind.REWRITE && !rules.getAllowForcePush()) {
            return denied("git.allow_force_push is off, and this push would drop commits", branch + "-2");
        }
        return new PolicyDecision.Allowed("a branch that this agent created");
    }

    /** A push is all or nothing: one denial takes the others with it. */
    static List<PolicyDecision> together(List<PolicyDecision> verdicts) {
        if (verdicts.stream().allMatch(PolicyDecision.Allowed.class::isInstance)) {
            return verdicts;
        }
        PolicyDecision withTheRest =
                new PolicyDecision.Denied("policy", "another ref of this push was refused; push this one alone");
        return verdicts.stream()
                .map(verdict -> verdict instanceof PolicyDecision.Denied ? verdict : withTheRest)
                .toList();
    }

    private String ownBranch() {
        return rules.getBranchPrefix() + runId + "-" + agent;
    }

    private static PolicyDecision denied(String rule, String branch) {
        return new PolicyDecision.Denied("policy", rule + "; try: git push origin HEAD:" + Constants.R_HEADS + branch);
    }
}
