package dev.conclave.runapi.runfile;

import dev.conclave.kit.document.Value;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import dev.conclave.runapi.agents.AgentKeys;
import dev.conclave.runapi.agents.WorkspacePaths;
import dev.conclave.runapi.profiles.GitKeys;
import dev.conclave.scheduler.plan.AgentPlan;
import dev.conclave.scheduler.plan.AgentSettings;
import dev.conclave.scheduler.plan.GitRules;
import dev.conclave.scheduler.plan.RepositorySource;
import dev.conclave.scheduler.plan.SandboxPlan;
import dev.conclave.scheduler.plan.WorkspacePlan;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads {@code repository}, {@code setup}, {@code start}, and the keys of {@code synthesis} that work on a repository. */
final class WorkspaceKeys {
    static final String VERIFIED = "verified";

    private static final int MAX_RETRIES = 5;
    private static final int MAX_LABELS = 20;
    private static final int MAX_LABEL_CHARACTERS = 50;
    private static final int MAX_PATTERNS = 100;
    private static final int MAX_PATTERN_CHARACTERS = 300;

    private final Value root;
    private final ProfileLimits ceiling;
    private final GitRules rules;
    private final Predicate<String> uploaded;

    WorkspaceKeys(Value root, ProfileLimits ceiling, GitRules rules, Predicate<String> uploaded) {
        this.root = root;
        this.ceiling = ceiling;
        this.rules = rules;
        this.uploaded = uploaded;
    }

    /** Null for a run whose agents each start in an empty workspace. */
    @Nullable
    WorkspacePlan read(String strategy, boolean hasBase, int timeoutSeconds, SandboxPlan sandbox) {
        Value synthesis = root.get("synthesis");
        boolean verified = strategy.equals(VERIFIED);
        for (String key : List.of("check", "protect", "report", "retries", "cross_check")) {
            if (synthesis.get(key).isPresent() && !verified) {
                synthesis
                        .get(key)
                        .problem("has no effect with the " + strategy
                                + " strategy; remove it, or use strategy: verified");
            }
        }
        if (verified && !synthesis.get("check").isPresent()) {
            synthesis.get("check").problem("is required by the verified strategy; write a list such as [make, test]");
        }
        RepositorySource source =
                verified || hasBase || root.get("repository").isPresent() ? source(root.get("repository")) : null;
        Value pullRequest = synthesis.get("open_pull_request");
        var plan = new WorkspacePlan(
                source,
                directory(root.get("repository").get("directory")),
                ignore(root.get("repository").get("ignore")),
                command(root.get("setup")),
                setupCache(root.get("setup_cache")),
                command(root.get("start")),
                command(synthesis.get("check")),
                protect(synthesis.get("protect")),
                synthesis.get("report").parse(WorkspaceKeys::report).orElse(null),
                synthesis.get("retries").integer(0, MAX_RETRIES).orElse(0),
                synthesis.get("cross_check").flag(true),
                opensPullRequest(pullRequest, strategy),
                pullRequest.isMapping() && pullRequest.get("draft").flag(false),
                pullRequest.isMapping() ? labels(pullRequest.get("labels")) : List.of(),
                new AgentPlan(List.of(), List.of(), timeoutSeconds, sandbox, AgentSettings.JOB));
        return source == null && plan.setup().isEmpty() && plan.start().isEmpty() ? null : plan;
    }

    private RepositorySource source(Value repository) {
        Value name = repository.get("name");
        Value bundle = repository.get("bundle");
        Value path = repository.get("path");
        if (path.isPresent()) {
            path.problem(
                    "is for 'conclave run', which uploads that repository, since the server reads no path. Send a git"
                            + " bundle to POST /uploads, and give its SHA-256 as bundle");
        } else if (repository.isPresent() && name.isPresent() == bundle.isPresent()) {
            repository.problem(
                    "needs exactly one of name, for a hosted repository, and path or bundle, for a local one");
        }
        for (String key : List.of("include", "exclude")) {
            if (repository.get(key).isPresent() && !path.isPresent()) {
                repository
                        .get(key)
                        .problem("chooses what 'conclave run' sends of a checkout on your machine; remove it, or give"
                                + " repository.path");
            }
        }
        Optional<String> hosted = name.parse(GitKeys::repository);
        hosted.ifPresent(wanted -> ceiling.checkRepository(name, wanted));
        return new RepositorySource(
                hosted.orElse(null),
                repository.get("ref").parse(GitKeys::branch).orElse(null),
                bundle.parse(this::upload).orElse(null),
                repository
                        .get("branch")
                        .parse(branch -> ownBranch(branch, name.isPresent()))
                        .orElse(null),
                rules.branchPrefix());
    }

    private String upload(String sha256) {
        if (!uploaded.test(sha256)) {
            throw new IllegalArgumentException(
                    "names no upload; send the bundle to POST /uploads, and give the sha256 of the reply");
        }
        return sha256;
    }

    private String ownBranch(String branch, boolean hosted) {
        if (hosted && (!branch.startsWith(rules.branchPrefix()) || rules.protects(branch))) {
            throw new IllegalArgumentException("could never be pushed; name one that starts with "
                    + rules.branchPrefix() + " and is not protected");
        }
        return GitKeys.branch(branch);
    }

    private boolean opensPullRequest(Value key, String strategy) {
        if (!key.isMapping() && !key.flag(false)) {
            return false;
        }
        if (!root.get("repository").get("name").isPresent()) {
            key.problem("needs a hosted repository; give repository.name, or take the changes with 'conclave apply'");
        } else if (strategy.equals("summary") || strategy.equals("none")) {
            key.problem(
                    "has no effect with the " + strategy + " strategy, which has no winner; remove it, or use another");
        } else {
            ceiling.checkPush(key);
        }
        return true;
    }

    private static List<String> labels(Value key) {
        List<String> labels = key.texts().stream().map(String::strip).distinct().toList();
        if (labels.size() > MAX_LABELS
                || labels.stream().anyMatch(label -> label.isEmpty() || label.length() > MAX_LABEL_CHARACTERS)) {
            key.problem("takes up to " + MAX_LABELS + " labels of 1 to " + MAX_LABEL_CHARACTERS + " characters");
        }
        labels.stream()
                .filter(Pattern.compile("(?i)merge|approve|lgtm|squash|queue").asPredicate())
                .findFirst()
                .ifPresent(label -> key.problem("has '" + Texts.shorten(label, 60)
                        + "', which a bot may take for an order to merge; that is left to people"));
        return labels;
    }

    private static List<String> command(Value key) {
        return key.isPresent() ? AgentKeys.command(key) : List.of();
    }

    private static @Nullable String directory(Value key) {
        return key.parse(WorkspacePaths::normalise)
                .filter(path -> !path.isEmpty())
                .orElse(null);
    }

    private static List<String> ignore(Value key) {
        return key.list().stream()
                .flatMap(item -> item.parse(WorkspaceKeys::oneLine).stream())
                .toList();
    }

    private static String oneLine(String rule) {
        if (rule.indexOf('\n') >= 0 || rule.indexOf('\0') >= 0) {
            throw new IllegalArgumentException("must be one line of a .gitignore, such as __pycache__/");
        }
        return rule;
    }

    private List<String> setupCache(Value key) {
        List<String> patterns = patterns(key);
        if (key.isPresent() && !root.get("setup").isPresent()) {
            key.problem("has no effect without setup; remove it, or give a setup");
        } else if (key.isPresent() && key.list().isEmpty()) {
            key.problem("is empty; name the files that decide what setup installs, such as [package-lock.json]");
        }
        return patterns;
    }

    private static String report(String pattern) {
        if (pattern.startsWith("/")) {
            throw new IllegalArgumentException(
                    "must be relative to the folder in which the check runs, such as reports/*.xml");
        }
        return pattern(pattern);
    }

    private static @Nullable String protect(Value key) {
        return key.isPresent() ? Json.MAPPER.writeValueAsString(patterns(key)) : null;
    }

    private static List<String> patterns(Value key) {
        if (key.list().size() > MAX_PATTERNS) {
            key.problem("has more than " + MAX_PATTERNS + " patterns; cover several with one such as tests/**");
        }
        return key.list().stream()
                .flatMap(item -> item.parse(WorkspaceKeys::pattern).stream())
                .toList();
    }

    /** A form that is not understood would match nothing, and so protect nothing without anyone knowing. */
    private static String pattern(String pattern) {
        if (pattern.isBlank()
                || pattern.length() > MAX_PATTERN_CHARACTERS
                || pattern.startsWith("!")
                || pattern.chars().anyMatch(c -> "[{\\".indexOf(c) >= 0)
                || List.of(pattern.split("/", -1)).contains("..")) {
            throw new IllegalArgumentException(
                    "must be a path in the repository, with no wildcards but *, ** and ?, such as tests/**");
        }
        return pattern;
    }
}
