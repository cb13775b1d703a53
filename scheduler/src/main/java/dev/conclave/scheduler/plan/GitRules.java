package dev.conclave.scheduler.plan;

import dev.conclave.schemas.GitPolicy;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springframework.util.PatternMatchUtils;
import org.springframework.util.StringUtils;

/** What agents may do on the forge. In a pattern, {@code *} stands for any characters; in a repository's, but a slash. */
public record GitRules(
        List<String> repositories,
        String branchPrefix,
        List<String> protectedBranches,
        boolean allowForcePush,
        boolean readOnly) {

    /** The forge takes names in any letter case. */
    public boolean covers(String repository) {
        // With as many slashes in the pattern as in the name, no star can reach across one.
        return repositories.stream()
                .filter(pattern ->
                        StringUtils.countOccurrencesOf(pattern, "/") == StringUtils.countOccurrencesOf(repository, "/"))
                .anyMatch(pattern -> PatternMatchUtils.simpleMatch(
                        pattern.toLowerCase(Locale.ROOT), repository.toLowerCase(Locale.ROOT)));
    }

    public boolean protects(String branch) {
        return protectedBranches.stream().anyMatch(pattern -> PatternMatchUtils.simpleMatch(pattern, branch));
    }

    public GitRules forOnly(String repository) {
        return new GitRules(List.of(repository), branchPrefix, protectedBranches, allowForcePush, readOnly);
    }

    /** Null where they grant nothing. */
    public @Nullable GitPolicy toPolicy() {
        return repositories.isEmpty()
                ? null
                : GitPolicy.newBuilder()
                        .setRepositories(repositories)
                        .setBranchPrefix(branchPrefix)
                        .setProtectedBranches(protectedBranches)
                        .setAllowForcePush(allowForcePush)
                        .setReadOnly(readOnly)
                        .build();
    }
}
