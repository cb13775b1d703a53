package dev.conclave.gateway.github;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.gateway.git.RepositoryName;
import dev.conclave.gateway.http.Refusal;
import java.net.URLDecoder;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * A REST request that is of a known kind.
 *
 * @param repository empty for the few paths that belong to none
 * @param number that of the pull request which is to get labels, or 0
 */
record RestRequest(Operation operation, Optional<RepositoryName> repository, int number) {
    private static final Pattern LABELS = Pattern.compile("/issues/([0-9]{1,9})/labels");

    private static final Pattern IN_REPOSITORY = Pattern.compile("/repos/([^/]+/[^/]+)(.*)");

    /** Not hooks, keys or variables, which hold secrets, nor forks and timelines, which tell of other repositories. */
    private static final Pattern READABLE = Pattern.compile(
            "|/(branches|check-runs|check-suites|commits|contents|contributors|git|labels|languages|license|milestones"
                    + "|pulls|readme|releases|statuses|tags|actions/(jobs|runs|workflows))(/.*)?"
                    + "|/compare/[^:]+"
                    + "|/issues(/comments(/[0-9]+)?|/[0-9]+(/comments|/labels|/reactions)?)?");

    private static final Set<String> KEYS_TO_OPEN =
            Set.of("title", "body", "head", "base", "draft", "maintainer_can_modify");

    static RestRequest read(String method, String path) throws Refusal {
        boolean reads = method.equals("GET");
        if (reads && (path.equals("/") || path.equals("/meta"))) {
            return new RestRequest(Operation.READ, Optional.empty(), 0);
        }
        Matcher form = IN_REPOSITORY.matcher(path);
        Optional<RepositoryName> repository = form.matches() ? RepositoryName.parse(form.group(1)) : Optional.empty();
        if (repository.isPresent()) {
            if (reads && isReadable(form.group(2))) {
                return new RestRequest(Operation.READ, repository, 0);
            }
            if (method.equals("POST") && form.group(2).equals("/pulls")) {
                return new RestRequest(Operation.OPEN, repository, 0);
            }
            Matcher labels = LABELS.matcher(form.group(2));
            if (method.equals("POST") && labels.matches()) {
                return new RestRequest(Operation.LABEL, repository, Integer.parseInt(labels.group(1)));
            }
        }
        throw Operation.refusal(method + " " + path);
    }

    static void checkOpening(JsonNode input) throws Refusal {
        Operation.requireOnly(KEYS_TO_OPEN, input);
    }

    /** However often a server decodes the path, it must not leave the repository. */
    private static boolean isReadable(String rest) {
        try {
            String decoded = URLDecoder.decode(rest, UTF_8);
            return rest.matches("[!-~&&[^#]]*")
                    && !Pattern.compile("/\\.\\.?([/;]|$)|//|\\\\|%[0-9a-fA-F]{2}|\\p{Cntrl}")
                            .matcher(decoded)
                            .find()
                    && READABLE.matcher(decoded).matches();
        } catch (IllegalArgumentException notEncoded) {
            return false;
        }
    }
}
