package dev.conclave.runapi.access;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

/** Who may call what. A request that no row matches reaches no controller, whoever sends it. */
public final class AccessRules {
    /** Each word is a {@link Reach}. No two rows may match the same request. */
    private static final String TABLE = """
            METHOD  PATH                                         ADMIN  RUNNER    AUDITOR

            GET     /                                            open   open      open
            GET     /console/**                                  open   open      open
            GET     /health                                      open   open      open
            GET     /api/v1/health                               open   open      open
            GET     /openapi.json                                open   open      open
            GET     /asyncapi.json                               open   open      open
            ANY     /registry/**                                 open   open      open

            POST    /api/v1/runs                                 yes    narrowed  no
            POST    /api/v1/uploads                              yes    narrowed  no
            GET     /api/v1/runs                                 yes    narrowed  yes
            GET     /api/v1/artifacts/{sha256}                   yes    narrowed  yes
            GET     /api/v1/runs/{id}                            yes    own       yes
            DELETE  /api/v1/runs/{id}                            yes    own       no
            GET     /api/v1/runs/{id}/events                     yes    own       yes
            POST    /api/v1/runs/{id}/cancel                     yes    own       no
            POST    /api/v1/runs/{id}/pause                      yes    own       no
            POST    /api/v1/runs/{id}/resume                     yes    own       no
            POST    /api/v1/runs/{id}/retry                      yes    own       no
            POST    /api/v1/runs/{id}/recheck                    yes    own       no
            POST    /api/v1/runs/{id}/messages                   yes    own       no
            POST    /api/v1/runs/{id}/allow                      yes    own       no
            POST    /api/v1/runs/{id}/deny                       yes    own       no
            GET     /api/v1/approvals                            yes    narrowed  yes
            POST    /api/v1/runs/{id}/agents/{name}/pause        yes    own       no
            POST    /api/v1/runs/{id}/agents/{name}/resume       yes    own       no
            POST    /api/v1/runs/{id}/agents/{name}/revoke       yes    own       no
            POST    /api/v1/runs/{id}/agents/{name}/exec         yes    own       no
            GET     /api/v1/runs/{id}/agents/{name}/terminal     yes    own       no

            POST    /api/v1/batches                              yes    narrowed  no
            GET     /api/v1/batches                              yes    narrowed  yes
            GET     /api/v1/batches/{batch}                      yes    narrowed  yes
            GET     /api/v1/batches/{batch}/report               yes    narrowed  yes
            POST    /api/v1/batches/{batch}/cancel               yes    narrowed  no
            POST    /api/v1/batches/{batch}/resume               yes    narrowed  no

            GET     /api/v1/audit/events                         yes    narrowed  yes
            GET     /api/v1/audit/export                         yes    narrowed  yes
            GET     /api/v1/audit/domains                        yes    narrowed  yes
            GET     /api/v1/audit/costs                          yes    narrowed  yes
            GET     /api/v1/audit/verify                         yes    narrowed  yes
            GET     /api/v1/audit/key                            yes    yes       yes

            GET     /api/v1/budgets                              yes    narrowed  yes
            POST    /api/v1/audit/rotate-key                     yes    no        no
            GET     /api/v1/status                               yes    narrowed  yes
            GET     /api/v1/config                               yes    narrowed  yes
            GET     /api/v1/config/domains                       yes    narrowed  yes
            GET     /api/v1/config/repos                         yes    narrowed  yes
            GET     /metrics                                     yes    no        yes

            GET     /api/v1/settings/**                          yes    yes       yes
            PUT     /api/v1/settings/**                          yes    no        no
            DELETE  /api/v1/settings/**                          yes    no        no
            POST    /api/v1/admin/reload                         yes    no        no
            POST    /api/v1/admin/freeze                         yes    no        no
            POST    /api/v1/admin/unfreeze                       yes    no        no
            POST    /api/v1/admin/managers/{id}/drain            yes    no        no
            POST    /api/v1/admin/managers/{id}/undrain          yes    no        no

            POST    /api/v1/admin/prune                          yes    no        no
            GET     /api/v1/admin/disk                           yes    no        yes
            GET     /api/v1/whoami                               yes    yes       yes
            GET     /api/v1/tokens                               yes    no        yes
            POST    /api/v1/tokens                               yes    no        no
            POST    /api/v1/tokens/{name}/revoke                 yes    no        no
            """;

    public static final List<Rule> ALL = TABLE.lines()
            .skip(1)
            .filter(line -> !line.isBlank())
            .map(Rule::parse)
            .toList();

    /** How far a role gets on a route. */
    public enum Reach {
        /** It needs no token. */
        OPEN,
        YES,
        /** Only if the run {@code {id}} is the caller's. Any other run seems not to exist. */
        OWN,
        /** It is let in, and the controller keeps it to its own runs and profiles. */
        NARROWED,
        NO
    }

    /** One row of the table. */
    public record Rule(String method, PathPattern path, Reach admin, Reach runner, Reach auditor) {
        private static Rule parse(String row) {
            List<String> cells = List.of(row.split(" +", -1));
            List<Reach> reaches = cells.stream()
                    .skip(2)
                    .map(cell -> Reach.valueOf(cell.toUpperCase(Locale.ROOT)))
                    .toList();
            PathPattern path = PathPatternParser.defaultInstance.parse(cells.get(1));
            return new Rule(cells.get(0), path, reaches.get(0), reaches.get(1), reaches.get(2));
        }

        public Reach reachOf(Role role) {
            return switch (role) {
                case ADMIN -> admin;
                case RUNNER -> runner;
                case AUDITOR -> auditor;
            };
        }

        public boolean isOpen() {
            return admin == Reach.OPEN && runner == Reach.OPEN && auditor == Reach.OPEN;
        }

        /** The path is read by the parser that the router uses, so the two cannot disagree. */
        public boolean matches(String requestMethod, String requestPath) {
            return (method.equals("ANY") || method.equals(requestMethod.equals("HEAD") ? "GET" : requestMethod))
                    && path.matches(PathContainer.parsePath(requestPath));
        }

        Optional<String> runIdIn(String requestPath) {
            return Optional.ofNullable(path.matchAndExtract(PathContainer.parsePath(requestPath)))
                    .map(match -> match.getUriVariables().get("id"));
        }
    }

    private AccessRules() {}

    static Optional<Rule> find(String method, String path) {
        return ALL.stream().filter(rule -> rule.matches(method, path)).findFirst();
    }

    /** The methods for which the path has a rule. */
    static Set<String> methodsOf(String path) {
        return ALL.stream()
                .filter(rule -> rule.matches(rule.method(), path))
                .map(Rule::method)
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
