package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.forge.HostedRepository;
import dev.conclave.testing.forge.TestForge;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Runs on a hosted repository, from the fetch to the pull request. */
class HostedRunTest {
    private static final String RUN = """
            task: Make the sum 3
            repository: %s
            agents:
              - {name: right, driver: command, command: [sh, -c, "echo 3 > sum; git commit -qam Fix; git push -q; echo Mended"]}
              - {name: wrong, driver: command, command: [sh, -c, "echo 5 > sum"]}
            synthesis: {strategy: verified, check: [grep, -x, "3", sum], open_pull_request: true}
            """;

    private static TestForge forge;
    private static Installation user;
    private static Api api;

    @BeforeAll
    static void install(@TempDir Path folder) throws IOException {
        forge = TestForge.start(folder);
        user = new Installation(
                forge.configuration()
                        + "profiles: {default: {git: {repositories: ['acme/*']}}, narrow: {git: {repositories: [acme/app]}}}\n");
        user.conclave("start").succeeded();
        api = user.api();
    }

    @AfterAll
    static void uninstall() throws IOException {
        user.close();
        forge.close();
    }

    @Test
    void shouldForkFromOneFetchAndOpenAPullRequestForTheWinner() {
        HostedRepository shop = forge.create("acme/shop", "trunk");
        String base = shop.commit("trunk", Map.of("sum", "4\n"));

        JsonNode run = api.run("id: fix\n" + RUN.formatted("{name: acme/shop}"));

        assertThat(run.path("status").asString()).as(run.toPrettyString()).isEqualTo("succeeded");
        assertThat(run.at("/repository/base_commit").asString()).isEqualTo(base);
        assertThat(Api.texts(api.events("fix", "type=agent.started&agent=right"), "/agent_started/base_commit"))
                .containsExactly(base);
        assertThat(shop.refs())
                .containsOnlyKeys(
                        "refs/heads/trunk", "refs/heads/conclave/fix-right", "refs/heads/conclave/fix-pull-request");
        assertThat(api.events("fix", "type=git"))
                .filteredOn(event -> event.at("/git/operation").asString().equals("fetch"))
                .extracting(event -> event.path("agent").asString())
                .containsOnly("setup");
        assertThat(shop.git("show", "conclave/fix-pull-request:sum")).isEqualTo("3");
        assertThat(shop.pullRequests()).singleElement().satisfies(pull -> {
            assertThat(List.of(pull.title(), pull.head(), pull.base()))
                    .containsExactly("Make the sum 3", "conclave/fix-pull-request", "trunk");
            assertThat(pull.body()).contains("Mended", "1 of 2 candidates passed");
        });
        assertThat(run.at("/synthesis_agents/3/pull_requests/0").asString()).endsWith("/acme/shop/pull/1");
    }

    @Test
    void shouldAddAFollowUpToThePullRequestAndKeepAPersonsCommit() {
        HostedRepository docs = forge.create("acme/docs", "main");
        docs.commit("main", Map.of("sum", "4\n"));
        api.run("id: opened\n" + RUN.formatted("{name: acme/docs}"));
        docs.commit("conclave/opened-pull-request", Map.of("reviewed", "yes\n"));
        String followUp =
                "{id: %1$s, task: Add %1$s, from: {run: %2$s}, agents: [{command: [sh, -c, 'echo text > %1$s']}]}";

        api.run(followUp.formatted("notes", "opened"));
        JsonNode run = api.run(followUp.formatted("index", "notes"));

        assertThat(run.at("/result/summary").asString()).as("%s", run).endsWith("/acme/docs/pull/1");
        assertThat(docs.pullRequests()).hasSize(1);
        assertThat(docs.git("ls-tree", "--name-only", "conclave/opened-pull-request")
                        .lines())
                .containsExactly("index", "notes", "reviewed", "sum");
        assertThat(docs.git("log", "-2", "--format=%s", "conclave/opened-pull-request")
                        .lines())
                .containsExactly("Add index", "Add notes");
    }

    @Test
    void shouldKeepThePatchWhenTheUpstreamRejectsThePush() throws IOException {
        HostedRepository locked = forge.create("acme/locked", "main");
        locked.commit("main", Map.of("sum", "4\n"));
        locked.rejectPushes("Commits must be signed");

        JsonNode run = api.run("id: locked\n" + RUN.formatted("{name: acme/locked, ref: main}"));

        assertThat(run.path("status").asString()).isEqualTo("failed");
        assertThat(run.at("/result/summary").asString()).contains("could not be opened", "Commits must be signed");
        assertThat(user.conclave("diff", "locked").succeeded().out()).contains("+3");
    }

    @Test
    void shouldFetchAGrantedSubmoduleByItsSshAddressAndHandChangesDownAChain() {
        String library = forge.create("acme/library", "main").commit("main", Map.of("word", "shared\n"));
        forge.create("acme/app", "main")
                .commit(
                        "main",
                        Map.of(
                                "library",
                                HostedRepository.submoduleAt(library),
                                ".gitmodules",
                                "[submodule \"library\"]\n\tpath = library\n\turl = git@127.0.0.1:acme/library.git\n"));
        String file = """
        task: Read the library
        profile: %s
        repository: {name: acme/app}
        agents:
          - {name: a, driver: command, command: [sh, -c, "cat library/word > copy || echo missing > copy"]}
          - {name: b, after: [a], driver: command, command: [cat, copy]}
        """;

        assertThat(api.answer(file.formatted("default"))).isEqualTo("shared");
        assertThat(api.answer("id: narrow\n" + file.formatted("narrow"))).isEqualTo("missing");
        assertThat(api.events("narrow", "agent=setup").toString()).contains("Warning: Submodules are missing");
    }

    @Test
    void shouldTakeTheFirstPushToAnEmptyRepository() {
        HostedRepository empty = forge.create("acme/empty", "main");

        JsonNode run = api.run("""
                {id: first, task: Start, repository: {name: acme/empty}, agents: [{name: a, driver: command,
                 command: [sh, -ec, "echo hi > README; git add -A; git commit -qm Start; git push -q; echo Pushed"]}]}""");

        assertThat(empty.refs()).as(run.toPrettyString()).containsOnlyKeys("refs/heads/conclave/first-a");
    }

    @Test
    void shouldStartNoAgentForAMissingRepositoryOrRef() {
        forge.create("acme/other", "main").commit("main", Map.of("sum", "4\n"));

        assertThat(api.run(RUN.formatted("{name: acme/absent}"))
                        .at("/result/summary")
                        .asString())
                .contains("No agent was started", "acme/absent could not be fetched");
        assertThat(api.run(RUN.formatted("{name: acme/other, ref: nope}"))
                        .at("/result/summary")
                        .asString())
                .contains("no branch, tag or commit 'nope'");
    }
}
