package dev.conclave.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.gateway.git.BranchOwnershipStore;
import dev.conclave.gateway.git.RepositoryName;
import dev.conclave.kit.text.Json;
import dev.conclave.schemas.GitHubCall;
import dev.conclave.testing.forge.HostedRepository;
import dev.conclave.testing.forge.Ticket;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("server")
class GitHubTest extends ForgeFixture {
    private static final String OPEN =
            "git checkout -qb conclave/fix && git commit -q --allow-empty -m Fix && git push -qu origin HEAD"
                    + " && gh pr create --title 'Fix \"totals\"' --body 'Off by one'";

    @ParameterizedTest
    @CsvSource({"acme, personal", "apps, bot"})
    void shouldTakeAPullRequestFromOpeningToClosing(String owner, String credential) throws Exception {
        HostedRepository shop = repository(owner);
        Checkout agent = checkout(owner + "/*").cloned(shop.name());
        String url = forge.url() + "/" + shop.name() + "/pull/1";

        assertThat(agent.succeeds(OPEN)).endsWith(url);
        Ticket opened = shop.pullRequests().getFirst();
        assertThat(opened)
                .extracting(Ticket::title, Ticket::head, Ticket::base)
                .containsExactly("Fix \"totals\"", "conclave/fix", "trunk");
        assertThat(event(agent, "pull_request.create", "outcome"))
                .extracting(GitHubCall::getRepository, GitHubCall::getCredential, GitHubCall::getPullRequestUrl)
                .containsExactly(shop.name(), credential, url);

        assertThat(agent.succeeds("gh pr list")).contains("conclave/fix");
        assertThat(agent.succeeds("gh pr view")).contains("Off by one");
        agent.succeeds("gh pr comment 1 --body 'Tests pass' && gh pr edit 1 --title Better");
        assertThat(agent.succeeds("gh pr view 1 --comments")).contains("Tests pass");
        colleagueOf(agent, shop).succeeds("gh pr close 1 --repo " + shop.name());

        assertThat(opened).extracting(Ticket::title, Ticket::state).containsExactly("Better", "CLOSED");
    }

    @Test
    void shouldOnlyCommentOnThePullRequestOfSomeoneElse() throws Exception {
        HostedRepository shop = repository("acme");
        cloneOf(shop).succeeds(OPEN);
        Checkout agent = cloneOf(shop);

        agent.succeeds("gh pr comment 1 --body Noted");
        assertThat(agent.fails("gh pr edit 1 --title Mine")).contains("that this run opened");
        assertThat(agent.fails("gh pr close 1")).contains("that this run opened");
        assertThat(agent.fails("gh pr create --head conclave/fix --base main --title T --body B"))
                .contains("a branch that this run has pushed");

        assertThat(shop.pullRequests())
                .singleElement()
                .extracting(Ticket::title, Ticket::state, Ticket::comments)
                .containsExactly("Fix \"totals\"", "OPEN", List.of("Noted"));
        assertThat(event(agent, "pull_request.close", "decision"))
                .extracting(GitHubCall::getDecision, GitHubCall::getPullRequest)
                .containsExactly("denied", 1);
    }

    @Test
    void shouldNeitherMergeNorApproveByAnyRoute() throws Exception {
        HostedRepository shop = repository("acme");
        Checkout agent = cloneOf(shop);
        agent.succeeds(OPEN);
        int before = forge.requests().size();

        for (String command : List.of(
                "gh pr merge 1 --merge",
                "gh pr merge 1 --auto --squash",
                "gh pr review 1 --approve",
                "gh api -X PUT repos/{owner}/{repo}/pulls/1/merge",
                "gh api repos/{owner}/{repo}/merges -f base=trunk -f head=conclave/fix",
                "gh api repos/{owner}/{repo}/pulls/1/reviews -f event=APPROVE",
                "gh api -X PATCH repos/{owner}/{repo}/git/refs/heads/trunk -f sha=0")) {
            assertThat(agent.fails(command)).as(command).contains("Merging and approving are left to people");
        }
        assertThat(agent.fails("gh pr comment 1 --body '@dependabot merge'")).contains("may not tell a bot");

        assertThat(shop.pullRequests().getFirst().state()).isEqualTo("OPEN");
        assertThat(forge.requests().stream().skip(before)).isNotEmpty().allSatisfy(request -> {
            assertThat(request.path()).isEqualTo("/api/graphql");
            assertThat(request.body()).doesNotContain("mutation");
        });
    }

    @Test
    void shouldReadIssuesAndTheApiButChangeNothing() throws Exception {
        HostedRepository shop = repository("acme");
        Ticket issue = shop.openIssue("Totals are wrong", "By one cent");
        shop.openPullRequest("First", "", "a", "trunk");
        shop.openPullRequest("Second", "", "b", "trunk");
        Checkout agent = cloneOf(shop);

        assertThat(agent.succeeds("gh issue view 1")).contains("Totals are wrong", "By one cent");
        assertThat(agent.succeeds("gh api repos/{owner}/{repo}"))
                .contains("\"default_branch\":\"trunk\"")
                .doesNotContain("token");
        assertThat(agent.succeeds("gh api --paginate 'repos/{owner}/{repo}/pulls?per_page=1' --jq '.[].title'"))
                .isEqualTo("First\nSecond");
        assertThat(agent.fails("gh api repos/{owner}/{repo}/pulls/99")).contains("Not Found");
        assertThat(agent.succeeds("gh auth status")).contains("Logged in to forge.conclave.internal");
        assertThat(agent.fails("gh issue comment 1 --body Hello")).contains("Changing this Issue is not allowed");

        assertThat(issue.comments()).isEmpty();
    }

    @Test
    void shouldReachNoOtherRepositoryByNameOrByNodeId() throws Exception {
        HostedRepository shop = repository("acme");
        HostedRepository secret = repository("secret");
        Ticket hidden = secret.openPullRequest("Hidden plan", "", "a", "trunk");
        Ticket visible = shop.openPullRequest("Open plan", "", "a", "trunk");
        Checkout agent = checkout(shop.name());
        String byId = "gh api graphql -f id=%s -f query='query($id: ID!) {node(id: $id) {... on PullRequest {title}}}'";

        assertThat(agent.succeeds(byId.formatted(visible.nodeId()))).contains("Open plan");
        assertThat(agent.fails(byId.formatted(hidden.nodeId())))
                .contains("is no granted repository")
                .doesNotContain("Hidden", secret.name());
        assertThat(agent.fails("gh pr list --repo " + secret.name())).contains("is not granted");
        assertThat(agent.fails("gh api repos/" + secret.name() + "/pulls")).contains("is not granted");
        agent.fails(
                "gh api graphql -f query='mutation {addComment(input: {subjectId: \"%s\", body: \"Hi\"}) {clientMutationId}}'"
                        .formatted(hidden.nodeId()));

        assertThat(hidden.comments()).isEmpty();
    }

    @Test
    void shouldOpenAPullRequestThroughRestForABranchOfTheRun() throws Exception {
        HostedRepository shop = repository("acme");
        Checkout winner = cloneOf(shop);
        winner.succeeds("git push origin HEAD:conclave/winner");
        Checkout opener = colleagueOf(winner, shop);
        String path = "/github/repos/" + shop.name() + "/pulls";
        String body = "{'title': 'Fix', 'head': 'acme:conclave/winner', 'base': 'trunk'}";

        HttpResponse<String> reply = opener.agent.post(path, body);

        assertThat(reply.statusCode()).isEqualTo(201);
        assertThat(event(opener, "pull_request.create", "outcome").getPullRequestUrl())
                .isEqualTo(Json.MAPPER.readTree(reply.body()).path("html_url").asString())
                .endsWith("/pull/1");
        assertThat(opener.agent.post(path, body).body()).contains("already exists");
        assertThat(opener.agent.post(path, body.replace("acme:", "fork:")).statusCode())
                .isEqualTo(403);
        assertThat(opener.agent
                        .post(path, body.replace("'title': 'Fix'", "'issue': 7"))
                        .statusCode())
                .isEqualTo(403);
        assertThat(opener.agent.post(path, "not JSON").statusCode()).isEqualTo(400);
        assertThat(shop.pullRequests()).hasSize(1);
    }

    @Test
    void shouldChangeNothingUnderReadOnly() throws Exception {
        HostedRepository shop = repository("acme");
        Ticket ticket = shop.openPullRequest("First", "", "a", "trunk");
        Checkout agent = checkout(Checkout.grant(Checkout.rules("acme/*").setReadOnly(true)));

        assertThat(agent.fails("gh pr comment 1 --body Hello --repo " + shop.name()))
                .contains("git.read_only");
        assertThat(ticket.comments()).isEmpty();
    }

    @Test
    void shouldNameACredentialThatGitHubRefuses() throws Exception {
        assertThat(checkout("old/*").fails("gh pr list --repo old/shop"))
                .contains("refused the credential git.auth.expired");
    }

    /** Each release lists the fields that it knows, so a new one is tried without a change here. */
    @ParameterizedTest
    @CsvSource({"pr view 1", "issue view 2", "pr list", "issue list", "repo view"})
    void shouldAnswerEveryFieldThatGhKnows(String command) throws Exception {
        HostedRepository shop = repository("acme");
        shop.openPullRequest("First", "", "a", "trunk");
        shop.openIssue("Second", "");
        Checkout agent = cloneOf(shop);
        List<String> fields = agent.fails("gh " + command + " --json")
                .lines()
                .filter(line -> line.startsWith("  ") && !line.matches(".*Emails?"))
                .map(String::strip)
                .toList();

        assertThat(fields).hasSizeGreaterThan(15);
        assertThat(agent.succeeds("gh " + command + " --json " + String.join(",", fields)))
                .containsAnyOf("First", "Second", shop.name());
    }

    @Test
    void shouldAnswerNullForAFieldThatNoRuleKnows() throws Exception {
        HostedRepository shop = repository("acme");
        String query = """
                query($n: Int) {repository(owner: "acme", name: "%s") {...f owner {login mood} later: brandNew(first: $n) {id}}}
                fragment f on Repository {nameWithOwner}""".formatted(shop.name().substring("acme/".length()));

        assertThat(checkout(shop.name()).succeeds("gh api graphql -F n=5 -f query='" + query + "'"))
                .isEqualTo("""
                        {"data":{"repository":{"nameWithOwner":"%s","owner":{"login":"acme","mood":null},"later":null}},\
                        "extensions":{"withheldByConclave":["brandNew","mood"]}}""".formatted(shop.name()));
    }

    @Test
    void shouldTellARateLimitAndARenameFromARefusedCredential() throws Exception {
        HostedRepository shop = repository("acme");
        Ticket ticket = shop.openPullRequest("First", "", "a", "trunk");
        forge.rename("apps/former");
        Checkout agent = checkout(shop.name(), "apps/*");

        forge.limitNext("/graphql");
        assertThat(agent.fails("gh api graphql -f query='{node(id: \"" + ticket.nodeId() + "\") {id}}'"))
                .contains("rate limit is reached");
        forge.limitNext("/installation");
        assertThat(agent.fails("gh api repos/" + repository("apps").name())).contains("rate limit is reached");
        assertThat(agent.fails("gh api repos/apps/former")).contains("Use its new name");
    }

    /** There gh uses another host and other paths than with any other forge. Only the API is asked, on loopback. */
    @Test
    void shouldServeGhWhenTheForgeIsGitHubItself(@TempDir Path folder) throws Exception {
        HostedRepository shop = repository("acme");
        shop.openPullRequest("First", "By one cent", "a", "trunk");
        shop.openIssue("Totals", "");
        String configuration =
                forge.configuration().replace("url: " + forge.url(), "api_url: " + forge.url() + "/api/v3");

        try (var own = new TestGateway(configuration);
                var agent = new Checkout(own, folder, Checkout.grant(Checkout.rules("acme/*")), path)) {
            assertThat(agent.remote("acme/shop")).isEqualTo("http://github.com/acme/shop.git");
            assertThat(agent.succeeds("gh pr view https://github.com/" + shop.name() + "/pull/1"))
                    .contains("By one cent");
            assertThat(agent.succeeds("gh api repos/" + shop.name())).contains("trunk");
            assertThat(agent.succeeds("export GH_REPO=" + shop.name() + "; gh issue view 2 && gh pr list"))
                    .contains("Totals");
            // This test's gateway cannot push, so the run is given its branch.
            own.bean(BranchOwnershipStore.class)
                    .branchCreated(
                            RepositoryName.parse(shop.name()).orElseThrow(),
                            "refs/heads/conclave/fix",
                            new BranchOwnershipStore.Owner(agent.agent.runId(), "a", false));
            shop.commit("conclave/fix", Map.of("fix", ""));
            agent.succeeds("git init -q . && git remote add origin " + agent.remote(shop.name())
                    + " && gh pr create --head conclave/fix --title T --body B"
                    + " && gh pr edit 3 --body Better && gh pr comment 3 --body Done && gh pr close 3");
            assertThat(shop.pullRequests().getLast())
                    .extracting(Ticket::body, Ticket::state)
                    .containsExactly("Better", "CLOSED");
        }
    }

    private GitHubCall event(Checkout checkout, String operation, String phase) {
        return await(
                        checkout,
                        event -> event.getGithub() != null
                                && event.getGithub().getOperation().equals(operation)
                                && event.getGithub().getPhase().equals(phase))
                .getGithub();
    }
}
