package dev.conclave.runapi;

import static dev.conclave.runapi.Holder.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.runapi.access.AccessRules;
import jakarta.servlet.ServletContext;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.function.support.RouterFunctionMapping;
import org.springframework.web.servlet.handler.AbstractUrlHandlerMapping;
import org.springframework.web.servlet.mvc.method.RequestMappingInfo;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

/** Walks the routes that Spring really has. What each role should get is stated here anew, and not read from the table. */
@Tag("server")
class AccessRulesTest {
    private static final Pattern CHOICE = Pattern.compile("\\{\\w+:([\\w|]+)}");
    private static final String RUN = "hers";
    private static final List<Integer> TURNED_AWAY = List.of(401, 403);

    private static Stage stage;
    private static Holder admin;
    private static Holder owner;
    private static Holder stranger;
    private static Holder auditor;

    private record Route(String method, String path) {
        boolean isOpen() {
            return path.matches("/|/console/.*|(/api/v1)?/health|/(open|async)api\\.json|/registry/.*");
        }

        boolean changesSomething() {
            return !method.equals("GET") || path.endsWith("/terminal");
        }

        boolean namesTheRun() {
            return path.startsWith("/api/v1/runs/" + RUN);
        }

        boolean isBeyondRunners() {
            return path.matches("/metrics|/api/v1/(tokens.*|admin/.*|audit/verify)")
                    || (changesSomething() && !path.matches("/api/v1/(runs.*|batches.*|uploads)"));
        }

        HttpResponse<String> askedBy(Holder holder) {
            // An unknown parameter has the controller refuse it, so the run stays for the other routes.
            String query = method.equals("DELETE") && namesTheRun() ? "?keep=1" : "";
            return stage.send(holder.request(path + query).method(method, HttpRequest.BodyPublishers.noBody()));
        }
    }

    @BeforeAll
    static void start() throws Exception {
        stage = new Stage("", Clock.systemUTC());
        stage.start();
        stage.keepOthersAlive();
        admin = Holder.admin(stage);
        owner = admin.create("name: owner, role: runner");
        stranger = admin.create("name: stranger, role: runner");
        auditor = admin.create("name: auditor, role: auditor");
        assertThat(owner.submit(RUN).statusCode()).isEqualTo(202);
    }

    @AfterAll
    static void stop() throws Exception {
        stage.close();
    }

    @Test
    void shouldHaveExactlyOneRuleForEveryRoute() {
        assertThat(routes()).contains(new Route("POST", "/api/v1/runs/hers/agents/a/revoke"));
        assertThat(withoutOneRule()).as("add a row to AccessRules for each").isEmpty();
    }

    @Test
    void shouldHaveNoRuleWithoutARoute() {
        List<Route> routes = routes();

        assertThat(AccessRules.ALL)
                .allMatch(rule -> routes.stream().anyMatch(route -> rule.matches(route.method(), route.path())));
    }

    @Test
    void shouldServeNothingThatTheWalkCannotSee() {
        assertThat(stage.context.getBean(ServletContext.class).getServletRegistrations())
                .containsOnlyKeys("dispatcherServlet");
        assertThat(stage.context.getBeansOfType(HandlerMapping.class).values()).allSatisfy(mapping -> {
            switch (mapping) {
                case RouterFunctionMapping functions ->
                    assertThat(functions.getRouterFunction()).isNull();
                case AbstractUrlHandlerMapping urls ->
                    assertThat(urls.getHandlerMap()).isEmpty();
                default -> assertThat(mapping).isSameAs(mappings());
            }
        });
    }

    @Test
    void shouldFindARouteWithNoRuleAndLetNobodyReachIt() throws NoSuchMethodException {
        RequestMappingInfo forgotten = RequestMappingInfo.paths("/api/v1/forgotten")
                .methods(RequestMethod.GET)
                .options(mappings().getBuilderConfiguration())
                .build();
        mappings().registerMapping(forgotten, this, getClass().getDeclaredMethod("forgotten"));
        try {
            assertThat(withoutOneRule()).containsExactly(new Route("GET", "/api/v1/forgotten"));
            assertRefused(admin.get("/forgotten"), 404, "no such route");
        } finally {
            mappings().unregisterMapping(forgotten);
        }
    }

    @Test
    void shouldAskForATokenOnAllButTheOpenRoutes() {
        Holder impostor = Holder.of(stage, "conclave_" + "0".repeat(64));

        assertThat(routes()).allSatisfy(route -> {
            HttpResponse<String> bare = stage.send(HttpRequest.newBuilder(URI.create(admin.server() + route.path()))
                    .method(route.method(), HttpRequest.BodyPublishers.noBody()));
            assertThat(Stream.of(bare, route.askedBy(impostor)))
                    .allMatch(response -> (response.statusCode() != 401) == route.isOpen());
        });
    }

    @Test
    void shouldLetAnAdminInEverywhere() {
        assertThat(guarded()).allSatisfy(route -> assertAdmitted(route.askedBy(admin)));
    }

    @Test
    void shouldLetAnAuditorReadEverythingAndChangeNothing() {
        assertThat(guarded()).allSatisfy(route -> {
            if (route.changesSomething()) {
                assertRefused(route.askedBy(auditor), 403, "The role auditor may not");
            } else {
                assertAdmitted(route.askedBy(auditor));
            }
        });
    }

    @Test
    void shouldKeepARunnerToRuns() {
        assertThat(guarded()).allSatisfy(route -> {
            if (route.isBeyondRunners()) {
                assertRefused(route.askedBy(owner), 403, "runner may not");
            } else {
                assertAdmitted(route.askedBy(owner));
            }
        });
    }

    @Test
    void shouldShowARunnerNoTraceOfAnothersRun() {
        assertThat(guarded()).filteredOn(Route::namesTheRun).isNotEmpty().allSatisfy(route -> {
            var unknown = new Route(route.method(), route.path().replace(RUN, "none"));
            assertRefused(route.askedBy(stranger), 404, "There is no run 'hers'.");
            assertThat(route.askedBy(stranger).body().replace(RUN, "none"))
                    .isEqualTo(unknown.askedBy(stranger).body());
        });
        assertThat(new Route("HEAD", "/api/v1/runs/hers").askedBy(stranger).statusCode())
                .isEqualTo(404);
        assertThat(new Route("HEAD", "/api/v1/runs/hers").askedBy(owner).statusCode())
                .isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/runs/%68ers",
                "/%72uns/hers",
                "/runs/hers/",
                "/runs//hers",
                "/runs/hers;a=b",
                "/runs/x/../hers",
                "/settings/../runs/hers",
                "/settings/%2e%2e/tokens"
            })
    void shouldNotBeFooledByAnotherSpellingOfAPath(String path) {
        assertRefused(stranger.get(path), 404, "There is no");
    }

    @Test
    void shouldTakeATokenFromNothingThatAnotherSiteCanSend() {
        String freeze = admin.server() + "/api/v1/admin/freeze";
        HttpResponse<String> forged =
                stage.send(HttpRequest.newBuilder(URI.create(freeze + "?access_token=" + admin.token()))
                        .header("Origin", "https://other.example")
                        .header("Cookie", "token=" + admin.token())
                        .header("Content-Type", "application/x-www-form-urlencoded")
                        .POST(HttpRequest.BodyPublishers.ofString("access_token=" + admin.token())));
        HttpResponse<String> preflight = stage.send(HttpRequest.newBuilder(URI.create(freeze))
                .header("Origin", "https://other.example")
                .header("Access-Control-Request-Method", "POST")
                .header("Access-Control-Request-Headers", "authorization")
                .method("OPTIONS", HttpRequest.BodyPublishers.noBody()));

        assertThat(List.of(forged, preflight)).allSatisfy(response -> {
            assertRefused(response, 401, "missing or wrong");
            assertThat(response.headers().firstValue("WWW-Authenticate")).hasValue("Bearer");
        });
        assertThat(List.of(forged, preflight, admin.get("/whoami")))
                .flatMap(response -> response.headers().map().keySet())
                .doesNotContain("set-cookie", "access-control-allow-origin");
    }

    ResponseEntity<byte[]> forgotten() {
        return ResponseEntity.ok().build();
    }

    /** The controller may still find fault with a request that has no body, or miss a service that is not there. */
    private static void assertAdmitted(HttpResponse<String> response) {
        assertThat(response.statusCode())
                .as(response.body())
                .isNotIn(TURNED_AWAY)
                .isNotIn(405, 500);
        assertThat(response.body()).doesNotContain("There is no such route", "There is no run");
    }

    private static List<Route> withoutOneRule() {
        return routes().stream()
                .filter(route -> AccessRules.ALL.stream()
                                .filter(rule -> rule.matches(route.method(), route.path()))
                                .count()
                        != 1)
                .toList();
    }

    private static List<Route> guarded() {
        return routes().stream().filter(route -> !route.isOpen()).toList();
    }

    private static List<Route> routes() {
        return mappings().getHandlerMethods().keySet().stream()
                .flatMap(mapping -> {
                    Set<RequestMethod> named = mapping.getMethodsCondition().getMethods();
                    List<String> methods = named.isEmpty()
                            ? List.of("GET", "POST", "PUT", "PATCH", "DELETE")
                            : named.stream().map(RequestMethod::name).toList();
                    return mapping.getPatternValues().stream()
                            .flatMap(AccessRulesTest::examplesOf)
                            .flatMap(path -> methods.stream().map(method -> new Route(method, path)));
                })
                .toList();
    }

    private static Stream<String> examplesOf(String pattern) {
        Matcher choice = CHOICE.matcher(pattern);
        return choice.find()
                ? Stream.of(choice.group(1).split("\\|", -1))
                        .map(choice::replaceFirst)
                        .flatMap(AccessRulesTest::examplesOf)
                : Stream.of(pattern.replace("{id}", RUN).replaceAll("\\{[^}]+}|\\*\\*", "a"));
    }

    private static RequestMappingHandlerMapping mappings() {
        return stage.context.getBean(RequestMappingHandlerMapping.class);
    }
}
