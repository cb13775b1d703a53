package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import dev.conclave.testing.TestTools;
import dev.conclave.testing.models.ModelRequest;
import dev.conclave.testing.models.Reply;
import dev.conclave.testing.models.ScriptedProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Five real Claude Codes on a repository with a failing test and a dependency from a registry, on both backends. */
class BestOfNTest {
    private static final String BUGGY = "module.exports = prices => require('add')(prices.slice(1));\n";
    private static final List<String> WORK = List.of(
            "sed -i 's/prices.slice(1)/prices/' total.js && npm test && git commit -qam Fix && git push",
            "echo '}' >> total.js",
            "sed -i 's/, 6)/, 5)/' test/total.js && npm test",
            "cat total.js",
            "kill -KILL $PPID");
    private static final Pattern BRANCH = Pattern.compile("on the branch conclave/\\S+-agent-(\\d)");

    private static ScriptedProvider provider;
    private static Site registry;
    private static Installation user;

    @BeforeAll
    static void install() throws Exception {
        provider = ScriptedProvider.start(BestOfNTest::act);
        registry = new Site();
        user = new Installation("").withAgentClis().with("DOCKER_HOST", TestTools.dockerHost());
        sh("printf '#!/bin/sh\\nexec node /opt/npm/bin/npm-cli.js \"$@\"\\n' > npm; chmod 755 npm");
        String network = "{may_allow: ['*'], allow_private: [127.0.0.1/32]}";
        user.configure("""
                providers: {anthropic: {api: anthropic, base_url: "%s", api_key: made-up}}
                models: {"claude-*": {provider: anthropic, usd_per_mtok: {input: 1, output: 10, cache_read: 1, cache_write: 1}}}
                gateway: {hosts: {%s: 127.0.0.1}}
                profiles:
                  bubblewrap: {sandbox: {backend: bubblewrap}, network: %s}
                  default:
                    network: %3$s
                    sandbox:
                      backend: docker
                      image: "%s"
                      mounts:
                        - {source: "%s", target: /usr/local/bin/node}
                        - {source: "%s", target: /opt/npm}
                        - {source: "%s", target: /usr/local/bin/npm}
                """.formatted(
                        provider.url(),
                        SharedServer.SITE_HOST,
                        network,
                        TestTools.image(),
                        sh("realpath $(command -v node)"),
                        sh("realpath $(dirname $(realpath $(command -v npm)))/.."),
                        user.folder().resolve("npm")));
        sh("""
                mkdir package; echo '{"name": "add", "version": "1.0.0"}' > package/package.json
                echo 'module.exports = all => all.reduce((a, b) => a + b, 0)' > package/index.js; tar -czf add.tgz package""");
        registry.serve(
                "/add.tgz", "application/gzip", Files.readAllBytes(user.folder().resolve("add.tgz")));
        user.conclave("start").succeeded();
    }

    @AfterAll
    static void uninstall() throws IOException {
        user.close();
        registry.close();
        provider.close();
    }

    /** It has no .gitignore, so only Conclave keeps node_modules out of the patches. The test is not even committed. */
    @BeforeEach
    void makeTheRepository() throws IOException {
        provider.script(BestOfNTest::act);
        sh("rm -rf shop; git init -q shop; mkdir shop/test");
        user.write("shop/total.js", BUGGY);
        user.write("shop/.npmrc", "audit=false\nupdate-notifier=false\nfetch-retries=0\n");
        user.write(
                "shop/package.json",
                "{\"scripts\": {\"test\": \"node test/total.js\"}, \"dependencies\": {\"add\": \"1.0.0\"}}");
        user.write("shop/package-lock.json", """
                {"lockfileVersion": 3, "packages": {"": {"dependencies": {"add": "1.0.0"}},
                 "node_modules/add": {"version": "1.0.0", "resolved": "%s"}}}""".formatted(registry.url("/add.tgz")));
        sh("cd shop; git add -A; git -c user.name=u -c user.email=u@example.test commit -qm Shop");
        user.write("shop/test/total.js", "require('assert').equal(require('../total')([1, 2, 3]), 6);\n");
    }

    @Test
    void shouldKeepTheFixThatPassesInContainers() throws IOException {
        String table = user.conclave(
                        "run",
                        "--repo",
                        "shop",
                        "--agents",
                        "5",
                        "--driver",
                        "claude-code",
                        "--task",
                        "Fix the failing test",
                        "--allow",
                        registry.authority(),
                        "--setup",
                        "npm ci",
                        "--check",
                        "npm test",
                        "--max-cost",
                        "5")
                .succeeded()
                .out();

        assertOnlyTheFixWon(table, "docker");
    }

    @Test
    void shouldDoTheSameInBubblewrapFromTheExample() throws IOException {
        user.write(
                "run.yaml",
                Files.readString(Path.of(Installation.example("best-of-n.yaml")))
                                .replace("path: .", "path: shop")
                                .replace("preset:npm", registry.authority())
                        + "profile: bubblewrap\n");

        assertOnlyTheFixWon(user.conclave("run", "run.yaml").succeeded().out(), "bubblewrap");
    }

    @Test
    void shouldSpendNothingAndNameTheFlagWhenSetupIsDeniedItsRegistry() {
        String report = user.conclave(
                        "run",
                        "--repo",
                        "shop",
                        "--driver",
                        "claude-code",
                        "--task",
                        "Fix it",
                        "--setup",
                        "npm ci",
                        "--check",
                        "npm test")
                .exited(1)
                .out();

        assertThat(report).contains("No agent was started", "--allow " + registry.authority());
        assertThat(provider.requests()).isEmpty();
    }

    @Test
    void shouldCheckThePatchOfAnAgentThatRanOutOfTime() throws IOException {
        user.write("slow.yaml", """
                task: Leave a note
                profile: bubblewrap
                repository: {path: shop}
                agents: [{name: slow, driver: command, timeout_seconds: 6, command: [sh, -c, "echo hi > note; sleep 600"]}]
                synthesis: {check: [test, -f, note]}
                """);

        JsonNode run = user.conclave("run", "slow.yaml", "--json").succeeded().json();

        assertThat(run.at("/agents/0/failure/kind").asString()).isEqualTo("timeout");
        assertThat(run.at("/agents/0/files_changed/0").asString()).isEqualTo("note");
    }

    private static void assertOnlyTheFixWon(String table, String backend) throws IOException {
        assertThat(table)
                .containsPattern("agent-1 +won +1 file \\+1 -1 +passed the check")
                .containsPattern("agent-2 +failed check +1 file \\+1 -0 +failed the check\n")
                .containsPattern("agent-3 +failed check .* edited the protected test/total.js")
                .containsPattern("agent-4 +no changes +changed nothing")
                .containsPattern("agent-5 +no changes +left no changes; the agent failed")
                .containsPattern("check-agent-1 +succeeded +" + backend);
        String id = Pattern.compile("conclave apply (\\S+)")
                .matcher(table)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        assertThat(sh("git -C shop status --short")).isEqualTo("?? test/");
        assertThat(user.conclave("diff", id).succeeded().out())
                .contains("-" + BUGGY)
                .doesNotContain("node_modules");
        assertThat(Api.texts(user.api().events(id, "type=egress"), "/agent")).containsExactly("setup");

        user.conclave("apply", id, "--repo", "shop").succeeded();

        assertThat(user.folder().resolve("shop/total.js")).hasContent(BUGGY.replace("prices.slice(1)", "prices"));
        assertThat(user.conclave("apply", id, "agent-2", "--repo", "shop")
                        .exited(1)
                        .err())
                .contains("Nothing was changed");
    }

    /** Each agent is known by the branch that it is told of. */
    private static Reply act(ModelRequest request) {
        Matcher branch = BRANCH.matcher(request.body().toString());
        if (request.toolResults().isEmpty() && branch.find()) {
            return Reply.toolCall(
                    "Bash",
                    Json.MAPPER.writeValueAsString(Map.of("command", WORK.get(Integer.parseInt(branch.group(1)) - 1))));
        }
        return Reply.text("The test passes now.");
    }

    private static String sh(String script) {
        return Command.tool(user.folder(), "sh", "-ec", script)
                .succeeded()
                .out()
                .strip();
    }
}
