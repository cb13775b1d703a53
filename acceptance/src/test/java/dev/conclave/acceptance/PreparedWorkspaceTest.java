package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What the sandboxes of a run on a repository start with: a setup's files, an earlier run's, and a database. */
class PreparedWorkspaceTest {
    /** Large enough for the node to keep it unpacked. Each time that it runs, it leaves another stamp. */
    private static final String SETUP = """
            mkdir -p deps ~/.local/bin; head -c 5M /dev/zero > deps/large; echo $CONCLAVE_RUN > deps/stamp
            printf '#!/bin/sh\\ncat /workspace/deps/stamp\\n' > ~/.local/bin/stamp; chmod +x ~/.local/bin/stamp""";

    private static final String START_POSTGRES = """
            PATH=/opt/postgres/bin:$PATH
            initdb --pgdata .db --username postgres --auth trust --no-sync --locale C >/dev/null
            pg_ctl --pgdata .db --options '-k /tmp -c fsync=off' --wait start""";

    /** The programs have no client, so this speaks the protocol: a start-up message, the query, and a farewell. */
    private static final String QUERY = """
            exec 3<>/dev/tcp/127.0.0.1/5432
            sql=$(cat total.sql); length=$(printf %02x $((${#sql} + 5)))
            printf "\\0\\0\\0\\x17\\0\\3\\0\\0user\\0postgres\\0\\0Q\\0\\0\\0\\x$length%s\\0X\\0\\0\\0\\4" "$sql" >&3
            grep -a -o 'total=[0-9]*' <&3
            """;

    private static Installation user;

    @BeforeAll
    static void install() throws IOException {
        user = new Installation("").with("DOCKER_HOST", TestTools.dockerHost());
        Path postgres = user.folder().resolve("postgres");
        user.configure("""
                profiles:
                  default: {sandbox: {backend: bubblewrap}}
                  bubblewrap: {sandbox: {backend: bubblewrap}}
                  docker: {sandbox: {backend: docker, image: "%1$s"}}
                  root: {sandbox: {backend: docker, image: "%1$s", user: root}}
                  database: {sandbox: {backend: bubblewrap, mounts: [{source: "%2$s", target: /opt/postgres}]}}
                """.formatted(TestTools.image(), postgres));
        user.conclave("start").succeeded();
        sh("cp -a home/programs/postgres-* postgres; chmod -R a+rX postgres");
    }

    @AfterAll
    static void uninstall() throws IOException {
        user.close();
    }

    @BeforeEach
    void makeTheRepository() {
        sh("rm -rf shop; git init -q shop; mkdir shop/api; date +%N > shop/lock; echo old > shop/api/code");
    }

    @ParameterizedTest
    @ValueSource(strings = {"bubblewrap", "docker"})
    void shouldReuseASetupAndLetNoSandboxChangeAnothers(String profile) throws IOException {
        String vandal = "echo $(stamp; cat api/code); echo new > api/code; echo spoilt > deps/stamp; rm ~/.local/bin/*";
        var keys = Map.<String, Object>of("profile", profile, "setup", script(SETUP), "setup_cache", List.of("lock"));

        JsonNode first = run(vandal, keys);
        JsonNode again = run(vandal, keys);
        sh("echo edited > shop/api/code");
        JsonNode later = run(vandal, keys);

        String stamp = first.path("id").asString();
        assertThat(Api.texts(List.of(first, again, later), "/agents/0/answer"))
                .containsExactly(stamp + " old", stamp + " old", stamp + " edited");
        assertThat(again.at("/agents/0/files_changed").toString()).isEqualTo("[\"api/code\"]");
        assertThat(snapshotOf(again)).hasSize(2).isEqualTo(snapshotOf(first));
        assertThat(snapshotOf(later)).containsAnyElementsOf(snapshotOf(first));
        assertThat(user.home().resolve("server.log")).content().doesNotContain("each sandbox unpacks its own");
    }

    @Test
    void shouldShareNoSetupBetweenOwnersOrProfiles() throws IOException {
        var keys = new HashMap<String, Object>(
                Map.of("setup", script("echo $CONCLAVE_RUN > stamp"), "setup_cache", List.of("lock")));
        run("echo done", keys);

        String token = user.conclave("token", "create", "colleague", "--role", "runner")
                .succeeded()
                .out()
                .strip();
        JsonNode ofAnotherOwner = user.shell(
                        "CONCLAVE_TOKEN=" + token + " conclave run --json " + runFile("cat stamp", keys))
                .succeeded()
                .json();
        keys.put("profile", "bubblewrap");
        JsonNode inAnotherProfile = run("cat stamp", keys);

        for (JsonNode run : List.of(ofAnotherOwner, inAnotherProfile)) {
            assertThat(run.at("/agents/0/answer")).isEqualTo(run.path("id"));
        }
    }

    @Test
    void shouldGiveAgentsAndChecksWhatRootsSetupInstalledInTheContainer() throws IOException {
        String install = """
                printf '#!/bin/sh\\ngrep -x new api/code\\n' > /usr/local/bin/judge; chmod +x /usr/local/bin/judge
                rm /etc/debian_version; useradd --system service; install -d -o service /var/lib/service""";

        JsonNode run = run(
                "echo new > api/code; judge; test ! -e /etc/debian_version; stat -c %U /var/lib/service",
                Map.of("profile", "root", "setup", script(install), "synthesis", Map.of("check", List.of("judge"))));

        assertThat(run.at("/agents/0/answer").asString()).isEqualTo("new\nservice");
        assertThat(run.at("/result/standings/0/outcome").asString()).isEqualTo("won");
    }

    @Test
    void shouldStartPostgresInTheDirectoryForTheAgentAndForEveryCheck() throws IOException {
        user.write("shop/api/total.sql", "select 'total=' || 2 + 2");
        user.write("shop/api/query", QUERY);

        JsonNode run = run(
                "sed -i 's/2 + 2/2 + 3/' total.sql; bash query",
                Map.of(
                        "profile", "database",
                        "repository", Map.of("path", "shop", "directory", "api"),
                        "start", script(START_POSTGRES),
                        "synthesis", Map.of("check", script("bash query | tee /dev/stderr | grep -qx total=5"))));

        assertThat(run.at("/synthesis_agents/0/answer").asString()).endsWith("total=4");
        assertThat(run.at("/agents/0/answer").asString()).isEqualTo("total=5");
        assertThat(run.at("/agents/0/files_changed").toString()).isEqualTo("[\"api/total.sql\"]");
        assertThat(run.at("/result/standings/0/outcome").asString()).isEqualTo("won");
    }

    @Test
    void shouldStartNoAgentWhereTheCheckFindsNothingToRunAndNameTheFolder() throws IOException {
        user.write("shop/api/Makefile", "test:\n\tgrep new code\n");
        String file = runFile("touch paid", Map.of("synthesis", Map.of("check", List.of("make", "test"))));

        JsonNode run = user.conclave("run", file, "--json").exited(1).json();

        assertThat(run.at("/agents/0/status").asString()).isEqualTo("skipped");
        assertThat(run.at("/result/summary").asString()).contains("--dir", "Makefile in api", "No rule to make target");
        assertThat(user.conclave("run", file, "--dir", "api", "--dry-run")
                        .succeeded()
                        .out())
                .contains("grep new code");
    }

    private static JsonNode run(String agent, Map<String, Object> keys) throws IOException {
        return user.conclave("run", runFile(agent, keys), "--json").succeeded().json();
    }

    private static String runFile(String agent, Map<String, Object> keys) throws IOException {
        var all = new HashMap<String, Object>(Map.of("repository", Map.of("path", "shop")));
        all.putAll(keys);
        all.put("task", "Change the code");
        all.put("agents", List.of(Map.of("name", "agent", "driver", "command", "command", script(agent))));
        return user.write("run.json", Json.MAPPER.writeValueAsString(all)).toString();
    }

    private static List<String> snapshotOf(JsonNode run) {
        return Api.texts(run.at("/synthesis_agents/0/artifacts"), "/sha256");
    }

    private static List<String> script(String script) {
        return List.of("sh", "-ec", script);
    }

    private static void sh(String commands) {
        user.shell(commands).succeeded();
    }
}
