package dev.conclave.gateway.github;

import dev.conclave.gateway.git.RepositoryName;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.schemas.GitPolicy;
import java.util.List;
import java.util.regex.Pattern;

/** May this run make this change to a pull request in a granted repository? */
final class PullRequestPolicy {
    /** The usual orders to bots that merge or approve. They would obey the credential's owner. */
    private static final Pattern ORDER_TO_BOT = Pattern.compile(
            "(?im)^[ \\t]*(/|bors:?[ \\t]+|@[\\w\\[\\]-]+[ \\t]+)(merge|automerge|auto-merge|squash|queue|approve|lgtm|r\\+|r=)(?![a-z])");

    /** A change, with the facts that decide it. */
    sealed interface Change {}

    /** Whether an agent of this run created the head branch. */
    record Open(String head, boolean ownBranch) implements Change {}

    record Comment(String body) implements Change {}

    record Label(List<String> labels, boolean ownPullRequest) implements Change {}

    /** An edit or a close, and whether this run opened the pull request. */
    record Alter(int number, boolean ownPullRequest) implements Change {}

    private PullRequestPolicy() {}

    static PolicyDecision decide(GitPolicy rules, Change change) {
        if (rules.getReadOnly()) {
            return denied("git.read_only forbids every change on GitHub.");
        }
        return switch (change) {
            case Open open ->
                open.ownBranch()
                        ? new PolicyDecision.Allowed("this run created the branch " + open.head())
                        : denied("A pull request must come from a branch that this run has pushed, and '" + open.head()
                                + "' is none. Run git push first.");
            case Comment comment ->
                ORDER_TO_BOT.matcher(comment.body()).find()
                        ? denied("A comment may not tell a bot to merge or approve. Reword that line.")
                        : new PolicyDecision.Allowed("a pull request in a granted repository");
            case Label label ->
                label.ownPullRequest()
                                && !label.labels().isEmpty()
                                && rules.getLabels().containsAll(label.labels())
                        ? new PolicyDecision.Allowed("the run file names these labels")
                        : denied(
                                "Bots act on labels, so only those of synthesis.open_pull_request are set, on the run's own pull request.");
            case Alter alter ->
                alter.ownPullRequest()
                        ? new PolicyDecision.Allowed("this run opened the pull request")
                        : denied("Only a pull request that this run opened may be edited or closed, and #"
                                + alter.number() + " is none. Comment on it instead.");
        };
    }

    /** The branch of {@code BRANCH} or {@code OWNER:BRANCH}. A fork's keeps its colon, which no branch can have. */
    static String branchOf(String head, RepositoryName repository) {
        String owner = repository.owner() + ":";
        return head.regionMatches(true, 0, owner, 0, owner.length()) ? head.substring(owner.length()) : head;
    }

    private static PolicyDecision denied(String reason) {
        return new PolicyDecision.Denied("policy", reason);
    }
}
