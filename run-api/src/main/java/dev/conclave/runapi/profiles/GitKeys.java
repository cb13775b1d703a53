package dev.conclave.runapi.profiles;

import dev.conclave.kit.document.Value;
import dev.conclave.scheduler.plan.GitRules;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Reads a profile's {@code git} section, and the names of repositories and branches wherever they stand. */
public final class GitKeys {
    /** On GitLab the owner is a group with up to 20 subgroups. A forge's host in front is a mistake, not a group. */
    private static final Pattern REPOSITORY = Pattern.compile(
            "(?!git(?:hub|lab)\\.com/.*/)(?:[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}(?<!\\.git)/){1,21}(?!\\.+$)[A-Za-z0-9_.-]{1,100}");

    private static final Pattern BRANCH =
            Pattern.compile("(?!.*(?:\\.\\.|//|/\\.|\\.lock(?:/|$)|[./]$))[A-Za-z0-9_][A-Za-z0-9_.+@/-]{0,199}");
    private static final int MAX_PATTERNS = 200;

    private GitKeys() {}

    static GitRules read(Value git) {
        Value protectedBranches = git.get("protected_branches");
        return new GitRules(
                patterns(git.get("repositories"), GitKeys::repository),
                git.get("branch_prefix")
                        .parse(prefix -> {
                            if (prefix.isEmpty()
                                    || !BRANCH.matcher(prefix + "x").matches()) {
                                throw new IllegalArgumentException(
                                        "cannot start a branch's name; write one such as conclave/");
                            }
                            return prefix;
                        })
                        .orElse("conclave/"),
                protectedBranches.isPresent()
                        ? patterns(protectedBranches, GitKeys::branch)
                        : List.of("main", "master"),
                git.get("allow_force_push").flag(false),
                git.get("read_only").flag(false));
    }

    /**
     * The name, unchanged.
     *
     * @throws IllegalArgumentException with the form to use instead
     */
    public static String repository(String name) {
        if (!REPOSITORY.matcher(name).matches() || name.endsWith(".git")) {
            throw new IllegalArgumentException(
                    "must be OWNER/NAME, such as acme/shop or acme/web/shop, with no host and no .git");
        }
        return name;
    }

    /**
     * The name of a branch, a tag or a commit, unchanged.
     *
     * @throws IllegalArgumentException with the form to use instead
     */
    public static String branch(String name) {
        if (name.length() > 200 || !BRANCH.matcher(name).matches()) {
            throw new IllegalArgumentException(
                    "is not a name that git takes; use letters, digits and . _ - + @ /, such as release/1.2");
        }
        return name;
    }

    private static List<String> patterns(Value list, UnaryOperator<String> check) {
        if (list.list().size() > MAX_PATTERNS) {
            list.problem("has more than " + MAX_PATTERNS + " entries; cover several with a *");
        }
        return list.list().stream()
                .flatMap(item -> item
                        .parse(pattern -> {
                            var _ = check.apply(pattern.replace('*', 'x'));
                            return pattern;
                        })
                        .stream())
                .distinct()
                .toList();
    }
}
