package dev.conclave.gateway.github;

import dev.conclave.gateway.http.Refusal;
import graphql.language.Field;
import java.util.Optional;
import java.util.Set;

/**
 * Where a field of a GraphQL selection stands. In GitHub's graph a path leads from any repository to every other, such
 * as through an author, so a field with a selection of its own is allowed only if it is listed here.
 */
enum SelectionZone {
    /** Within a granted repository. */
    CONTENT,
    /** Something that a granted repository refers to: a person, a fork, a linked issue. It can only be named. */
    OUTLINE,
    /** The same for a project board, whose name is its title. */
    BOARD,
    /** The description of the API itself. */
    SCHEMA;

    private static final Set<String> WITHIN = words("""
            authors autoMergeRequest baseRef branchProtectionRule checkRunCountsByState checkSuite commentEdge comments
            commit commits contexts defaultBranchRef edges files issue issueOrPullRequest issueTemplates issues labels
            languages latestRelease latestReviews licenseInfo mergeCommit milestone milestones node nodes pageInfo
            potentialMergeCommit primaryLanguage pullRequest pullRequestTemplates pullRequests reactionGroups
            repositoryTopics reviewRequests reviewThreads reviews statusCheckRollup statusContextCountsByState subject
            workflow workflowRun""");

    private static final Set<String> OUTWARDS = words("""
            assignedActors assignees author closedByPullRequestsReferences closingIssuesReferences compare enabledBy
            headRepository headRepositoryOwner mergedBy owner parent repository requestedReviewer templateRepository
            topic user users watchers""");

    private static final Set<String> BOARDS = words("projectCards projectItems");

    private static final Set<String> STEPS_OUTSIDE =
            words("column defaultBranchRef edges node nodes organization owner pageInfo project repository");

    /** The last four are what gh asks of a fork's parent whenever it opens a pull request. */
    private static final Set<String> NAMES = words("""
            __typename aheadBy behindBy databaseId endCursor hasNextPage id login name nameWithOwner number optionId
            slug status totalCount url description hasIssuesEnabled hasWikiEnabled viewerPermission""");

    /** Returns the zone of the field's own selection. */
    SelectionZone enter(Field field) throws Refusal {
        String name = field.getName();
        Optional<SelectionZone> next = field.getSelectionSet() == null
                ? Optional.of(this).filter(_ -> shows(name))
                : behind(name, !field.getArguments().isEmpty());
        return next.orElseThrow(() -> Operation.refusal("Asking for the field " + name + " here"));
    }

    /** The address of a private archive has a token in it. */
    private boolean shows(String name) {
        return switch (this) {
            case CONTENT -> !name.matches("(?i).*token.*|(tar|zip)ballUrl|viewer.*emails?");
            case OUTLINE -> NAMES.contains(name);
            case BOARD -> NAMES.contains(name) || name.equals("title");
            case SCHEMA -> true;
        };
    }

    /** Outside, an argument would choose something new, as in {@code owner { repository(name: ...) }}. */
    private Optional<SelectionZone> behind(String name, boolean hasArguments) {
        return switch (this) {
            case CONTENT ->
                WITHIN.contains(name)
                        ? Optional.of(CONTENT)
                        : BOARDS.contains(name)
                                ? Optional.of(BOARD)
                                : Optional.of(OUTLINE).filter(_ -> OUTWARDS.contains(name));
            case OUTLINE, BOARD ->
                Optional.of(this)
                        .filter(_ ->
                                (STEPS_OUTSIDE.contains(name) && !hasArguments) || name.equals("fieldValueByName"));
            case SCHEMA -> Optional.of(SCHEMA);
        };
    }

    private static Set<String> words(String text) {
        return Set.of(text.split("\\s+", -1));
    }
}
