package dev.conclave.gateway.github;

import dev.conclave.gateway.http.Refusal;
import graphql.language.Field;
import java.util.Set;

/**
 * Where a field of a GraphQL selection stands. In GitHub's graph a path leads from any repository to every other, such
 * as through an author, so GitHub is only asked along the paths that are listed here. An unknown field is left out
 * rather than refused, because each release of gh asks for a few more.
 */
enum SelectionZone {
    /** The top of a query. */
    QUERY,
    /** The top of a mutation whose field was found to be allowed. */
    MUTATION,
    /** Within a granted repository. */
    CONTENT,
    /** Something that a granted repository refers to: a person, a fork, a linked issue. It can only be named. */
    OUTLINE,
    /** The same for a project board, whose name is its title. */
    BOARD,
    /** The description of the API itself. */
    SCHEMA;

    /** What becomes of a field. */
    sealed interface Ruling {}

    /** GitHub is asked for it, and its own selection stands in that zone. */
    record Asked(SelectionZone inside) implements Ruling {}

    /** GitHub is asked, and the agent gets the answer only if it is about the request's own repository. */
    record Guarded() implements Ruling {}

    /** GitHub is not asked, and the agent gets null. */
    record Withheld() implements Ruling {}

    /** {@code projectCards} is in no list: github.com fails a whole request for it, and an old gh always asks. */
    private static final Set<String> WITHIN = words("""
            authors autoMergeRequest baseRef branchProtectionRule checkRunCountsByState checkSuite codeOfConduct
            commentEdge comments commit commits contactLinks contexts defaultBranchRef edges files fundingLinks issue
            issueDependenciesSummary issueOrPullRequest issueTemplates issueType issueTypes issues labels languages
            latestRelease latestReviews licenseInfo mergeCommit milestone milestones node nodes pageInfo
            potentialMergeCommit primaryLanguage pullRequest pullRequestTemplates pullRequests reactionGroups release
            releases repositoryTopics reviewRequests reviewThreads reviews statusCheckRollup statusContextCountsByState
            subIssuesSummary subject workflow workflowRun""");

    private static final Set<String> OUTWARDS = words("""
            assignedActors assignees author blockedBy blocking closedByPullRequestsReferences closingIssuesReferences
            compare enabledBy headRepository headRepositoryOwner mergedBy owner parent repository requestedReviewer
            subIssues templateRepository topic user users watchers""");

    private static final Set<String> STEPS_OUTSIDE =
            words("defaultBranchRef edges node nodes organization owner pageInfo project repository");

    /** The last line is what gh asks of a fork's parent whenever it opens a pull request. */
    private static final Set<String> NAMES = words("""
            __typename aheadBy behindBy databaseId endCursor hasNextPage id login name nameWithOwner number optionId
            slug status totalCount url
            description hasIssuesEnabled hasWikiEnabled isPrivate sshUrl viewerPermission""");

    /**
     * These ask for a secret or for what another repository holds, so null would pass for "there is none". The address
     * of a private archive has a token in it.
     */
    private static final String REFUSED_WITHIN =
            "(?i).*token.*|(tar|zip)ballUrl|viewer.*emails?|forks|timeline(Items)?";

    private static final String REFUSED_OUTSIDE = "(?i).*repositor(y|ies).*|issues?|pullRequests?|object|refs?|email";

    Ruling ruleOn(Field field) throws Refusal {
        String name = field.getName();
        return switch (this) {
            case QUERY ->
                new Asked(
                        switch (name) {
                            case "repository", "node" -> CONTENT;
                            case "viewer" -> OUTLINE;
                            case "__typename", "__type", "__schema", "rateLimit" -> SCHEMA;
                            default -> throw Operation.refusal("The query " + name);
                        });
            case MUTATION -> new Asked(CONTENT);
            case CONTENT -> within(name, field.getSelectionSet() == null);
            case OUTLINE, BOARD -> outside(field);
            case SCHEMA -> new Asked(SCHEMA);
        };
    }

    private static Ruling within(String name, boolean isLeaf) throws Refusal {
        refuseIf(name.matches(REFUSED_WITHIN), name);
        if (isLeaf || WITHIN.contains(name)) {
            return new Asked(CONTENT);
        }
        if (name.equals("projectItems")) {
            return new Asked(BOARD);
        }
        return OUTWARDS.contains(name) ? new Asked(OUTLINE) : new Withheld();
    }

    /** Outside, an argument would choose something new, as in {@code owner { repository(name: ...) }}. */
    private Ruling outside(Field field) throws Refusal {
        String name = field.getName();
        boolean isLeaf = field.getSelectionSet() == null;
        if (isLeaf
                ? NAMES.contains(name) || (this == BOARD && name.equals("title"))
                : (STEPS_OUTSIDE.contains(name) && field.getArguments().isEmpty()) || name.equals("fieldValueByName")) {
            return new Asked(this);
        }
        refuseIf(name.matches(REFUSED_OUTSIDE) && (!isLeaf || name.equals("email")), name);
        return this == OUTLINE && isLeaf && name.matches("title|state") ? new Guarded() : new Withheld();
    }

    private static void refuseIf(boolean refused, String name) throws Refusal {
        if (refused) {
            throw Operation.refusal("Asking for the field " + name + " here");
        }
    }

    private static Set<String> words(String text) {
        return Set.of(text.split("\\s+", -1));
    }
}
