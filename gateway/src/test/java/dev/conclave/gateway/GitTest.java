package dev.conclave.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.conclave.kit.tokens.Tokens;
import dev.conclave.schemas.GitOperation;
import dev.conclave.schemas.GitRef;
import dev.conclave.schemas.Policy;
import dev.conclave.testing.forge.HostedRepository;
import dev.conclave.testing.forge.TestForge;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("server")
class GitTest extends ForgeFixture {
    @Test
    void shouldFetchOnceForAWholeRunAndAgainForTheNext() throws Exception {
        HostedRepository shop = repository("acme");
        Checkout first = checkout(shop.name());
        var agents = List.of(first, colleagueOf(first, shop), colleagueOf(first, shop), colleagueOf(first, shop));

        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (Future<Checkout> clone : agents.stream()
                    .map(one -> threads.submit(() -> one.cloned(shop.name())))
                    .toList()) {
                assertThat(clone.get().succeeds("git branch --show-current")).isEqualTo("trunk");
            }
        }

        assertThat(forge.fetchesOf(shop.name())).isOne();
        GitOperation fetch = event(first, "fetch", "outcome");
        assertThat(fetch.getCredential()).isEqualTo("personal");
        assertThat(fetch.getRefs())
                .extracting(GitRef::getName, GitRef::getNewCommit)
                .containsExactly(tuple("refs/heads/trunk", shop.tipOf("trunk").orElseThrow()));

        String later = shop.commit("next", Map.of("new.txt", "New\n"));
        shop.git("symbolic-ref", "HEAD", "refs/heads/next");
        shop.git("update-ref", "-d", "refs/heads/trunk");
        assertThat(cloneOf(shop).succeeds("git rev-parse HEAD && git branch -r"))
                .contains(later)
                .doesNotContain("trunk");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void shouldServeACommitByIdThatNoRefPointsAt(int protocol) throws Exception {
        HostedRepository shop = repository("acme");
        String base = shop.tipOf("trunk").orElseThrow();
        shop.commit("trunk", Map.of("later.txt", "Later\n"));
        Checkout agent = checkout("acme/*");

        agent.succeeds("git init -q && git -c protocol.version=%d fetch -q --depth 1 %s %s"
                .formatted(protocol, agent.remote(shop.name()), base));

        assertThat(agent.succeeds("git rev-parse FETCH_HEAD")).isEqualTo(base);
        assertThat(agent.fails("git fetch " + agent.remote(shop.name()) + " " + "1".repeat(40)))
                .contains("not valid");
    }

    @Test
    void shouldRefuseEvenToReadARepositoryThatIsNotGranted() throws Exception {
        HostedRepository secret = repository("secret");
        Checkout agent = checkout("acme/*");

        assertThat(agent.fails("git clone " + agent.remote(secret.name())))
                .contains("is not granted", "git.repositories");

        assertThat(event(agent, "list", "decision").getDecision()).isEqualTo("denied");
        assertThat(forge.fetchesOf(secret.name())).isZero();
    }

    @ParameterizedTest
    @CsvSource({
        "acme/missing, 'has no repository acme/missing'",
        "old/shop, 'refused the credential git.auth.expired'",
        "nobody/shop, 'add it to git.repo_auth'",
        "apps/missing, 'the app is not installed on it'",
        "odd/shop, 'check its app_id'"
    })
    void shouldSayWhyTheForgeGivesNothing(String name, String why) throws Exception {
        Checkout agent = checkout("*/*");

        assertThat(agent.fails("git clone " + agent.remote(name))).contains(why);
        assertThat(event(agent, "list", "outcome").getReason()).contains(why);
    }

    @Test
    void shouldAcceptALargePushAndASecondOneAfterARestart() throws Exception {
        HostedRepository shop = repository("acme");
        Checkout agent = cloneOf(shop);
        agent.succeeds("git checkout -qb conclave/big && head -c 5000000 /dev/urandom > big.bin");
        String first = agent.commit();

        agent.succeeds("git push");
        assertThat(shop.tipOf("conclave/big")).contains(first);
        GitOperation decision = event(agent, "push", "decision");
        assertThat(decision.getRefs())
                .extracting(GitRef::getName, GitRef::getOldCommit, GitRef::getNewCommit, GitRef::getDecision)
                .containsExactly(tuple("refs/heads/conclave/big", null, first, "allowed"));
        assertThat(event(agent, "push", "outcome"))
                .extracting(GitOperation::getRequestId, GitOperation::getSucceeded)
                .containsExactly(decision.getRequestId(), true);

        gateway.restart();
        String second = agent.commit();
        agent.succeeds("git push");

        assertThat(shop.tipOf("conclave/big")).contains(second);
        assertThat(colleagueOf(agent, shop).cloned(shop.name()).succeeds("git rev-parse origin/conclave/big"))
                .isEqualTo(second);
        assertThat(forge.fetchesOf(shop.name())).isOne();
    }

    @Test
    void shouldRefuseAPushOverTheLimitAndNameTheKey() throws Exception {
        HostedRepository shop = repository("acme");
        Checkout agent = cloneOf(shop);
        agent.succeeds("head -c 5000000 /dev/urandom > a.bin && head -c 5000000 /dev/urandom > b.bin");
        agent.commit();

        assertThat(agent.fails("git push origin HEAD:conclave/huge"))
                .contains("git.max_push_bytes", "[remote rejected]");

        assertThat(shop.tipOf("conclave/huge")).isEmpty();
        assertThat(event(agent, "push", "decision").getDecision()).isEqualTo("denied");
    }

    @Test
    void shouldAcceptPushesToAnEmptyRepositoryWhoseFirstBranchBecomesTheDefault() throws Exception {
        HostedRepository empty = forge.create("acme/empty", "conclave/first");
        Checkout agent = cloneOf(empty);
        agent.succeeds("git checkout -qb conclave/first");
        agent.commit();
        agent.succeeds("git push");
        cloneOf(empty);

        String second = agent.commit();
        agent.succeeds("git push");

        assertThat(empty.tipOf("conclave/first")).contains(second);
    }

    @Test
    void shouldAcceptAForcedPushOnlyWhereThatIsAllowed() throws Exception {
        HostedRepository shop = repository("acme");
        Checkout careful = cloneOf(shop);
        Checkout free = checkout(Checkout.grant(Checkout.rules("acme/*").setAllowForcePush(true)))
                .cloned(shop.name());
        String kept = careful.commit();
        free.commit();
        String amend = "git push -q origin HEAD:%1$s && git commit -q --amend -m Again && git push -f origin HEAD:%1$s";

        assertThat(careful.fails(amend.formatted("conclave/careful"))).contains("git.allow_force_push is off");
        free.succeeds(amend.formatted("conclave/free"));

        assertThat(shop.tipOf("conclave/careful")).contains(kept);
        assertThat(shop.tipOf("conclave/free")).contains(free.succeeds("git rev-parse HEAD"));
    }

    @Test
    void shouldRefuseAWholePushWithAReasonForEachRefAndKeepNothingOfIt() throws Exception {
        HostedRepository shop = repository("acme");
        Map<String, String> before = shop.refs();
        Checkout agent = cloneOf(shop);
        String commit = agent.commit();

        String report = agent.fails("git tag v1 && git push origin HEAD:conclave/fine HEAD:trunk v1");

        assertThat(report)
                .contains(
                        "HEAD -> conclave/fine (another ref of this push was refused",
                        "HEAD -> trunk (trunk is the default branch",
                        "v1 -> v1 (only branches may be pushed");
        assertThat(shop.refs()).isEqualTo(before);
        assertThat(event(agent, "push", "decision").getRefs())
                .extracting(GitRef::getDecision)
                .containsExactly("denied", "denied", "denied");
        colleagueOf(agent, shop).cloned(shop.name()).fails("git fetch origin " + commit);
    }

    @Test
    void shouldPrintTheRuleAndACommandThatWorks() throws Exception {
        HostedRepository shop = repository("acme");
        Checkout agent = cloneOf(shop);
        String commit = agent.commit();

        String report = agent.fails("git push origin HEAD:feature");

        assertThat(report).contains("[remote rejected] HEAD -> feature (a branch must start with conclave/; try: ");
        agent.succeeds(report.replaceFirst("(?s).*try: ([^)]*)\\).*", "$1"));
        assertThat(shop.refs()).containsValue(commit);
    }

    @Test
    void shouldLetOnlyItsCreatorChangeOrDeleteABranch() throws Exception {
        HostedRepository shop = repository("acme");
        shop.commit("conclave/by-a-person", Map.of("a.txt", "A\n"));
        Checkout owner = cloneOf(shop);
        owner.commit();
        owner.succeeds("git push origin HEAD:conclave/mine HEAD:conclave/also-mine");
        Checkout other = colleagueOf(owner, shop).cloned(shop.name());
        other.succeeds("git checkout -q conclave/mine");
        other.commit();

        for (String refspec : List.of("HEAD", ":conclave/mine", ":conclave/by-a-person")) {
            assertThat(other.fails("git push origin " + refspec)).contains("only a branch that you created");
        }
        owner.succeeds("git push origin :conclave/mine");

        assertThat(shop.refs())
                .containsOnlyKeys(
                        "refs/heads/trunk", "refs/heads/conclave/by-a-person", "refs/heads/conclave/also-mine");
        assertThat(other.succeeds("git ls-remote")).doesNotContain("conclave/mine");
    }

    @Test
    void shouldNotTakeOverABranchThatAppearedAfterTheMirrorWasFetched() throws Exception {
        HostedRepository shop = repository("acme");
        Checkout agent = cloneOf(shop);
        shop.git("branch", "conclave/late", "trunk");
        agent.commit();

        assertThat(agent.fails("git push origin HEAD:conclave/late")).contains("someone else has changed it");
        assertThat(agent.fails("git push origin HEAD:conclave/late")).contains("only a branch that you created");

        assertThat(shop.tipOf("conclave/late")).isEqualTo(shop.tipOf("trunk"));
    }

    @Test
    void shouldGoOnWithABranchAfterPushesThatTheForgeCarriedOutButNeverAnswered() throws Exception {
        HostedRepository shop = repository("acme");
        Checkout agent = cloneOf(shop);

        for (int lost = 0; lost < 2; lost++) {
            String commit = agent.commit();
            forge.dropNextAnswer("/git-receive-pack");
            agent.fails("git push origin HEAD:conclave/x");
            assertThat(shop.tipOf("conclave/x")).contains(commit);
            agent.succeeds("git push origin HEAD:conclave/x");
        }
        String last = agent.commit();
        agent.succeeds("git push origin HEAD:conclave/x");

        assertThat(shop.tipOf("conclave/x")).contains(last);
    }

    @Test
    void shouldNotTakeOverABranchForAnUnansweredPushThatTheForgeDidNotCarryOut() throws Exception {
        HostedRepository shop = repository("acme");
        Checkout agent = cloneOf(shop);
        agent.commit();
        forge.beforeNext("/git-receive-pack", () -> shop.git("branch", "conclave/late", "trunk"));
        forge.dropNextAnswer("/git-receive-pack");
        agent.fails("git push origin HEAD:conclave/late");

        assertThat(agent.fails("git push origin HEAD:conclave/late")).contains("only a branch that you created");
        assertThat(shop.tipOf("conclave/late")).isEqualTo(shop.tipOf("trunk"));
    }

    @Test
    void shouldNotTakeOverAnExistingBranchByPushingItsOwnCommit() throws Exception {
        HostedRepository shop = repository("acme");
        Checkout agent = cloneOf(shop);
        shop.git("branch", "conclave/late", "trunk");

        // The second ref gives the gateway something to send.
        forge.dropNextAnswer("/git-receive-pack");
        agent.fails("git push origin HEAD:conclave/late HEAD:conclave/other");
        assertThat(shop.tipOf("conclave/other")).isPresent();
        agent.commit();

        assertThat(agent.fails("git push origin HEAD:conclave/late")).contains("only a branch that you created");
    }

    @Test
    void shouldRefuseEveryPushUnderReadOnly() throws Exception {
        HostedRepository shop = repository("acme");
        Checkout agent = checkout(Checkout.grant(Checkout.rules("acme/*").setReadOnly(true)))
                .cloned(shop.name());

        assertThat(agent.fails("git push origin HEAD:conclave/x")).contains("[remote rejected]", "git.read_only");
        assertThat(shop.tipOf("conclave/x")).isEmpty();
    }

    @Test
    void shouldFailAPushThatTheForgeRejectsAndShowItsWords() throws Exception {
        HostedRepository shop = repository("acme");
        shop.rejectPushes("Commits must be signed, " + TestForge.TOKEN);
        Checkout agent = cloneOf(shop);
        agent.commit();

        assertThat(agent.fails("git push origin HEAD:conclave/x"))
                .contains("Commits must be signed", "the forge refused it: pre-receive hook declined")
                .doesNotContain(TestForge.TOKEN);

        assertThat(event(agent, "push", "outcome").getSucceeded()).isFalse();
        assertThat(agent.succeeds("git ls-remote")).doesNotContain("conclave/x");
    }

    @Test
    void shouldUseANarrowedTokenOfTheAppAndReplaceItBeforeItExpires() throws Exception {
        HostedRepository lasting = repository("apps");
        HostedRepository brief = repository("apps");
        int before = forge.app().tokens().size();

        Checkout agent = cloneOf(lasting);
        agent.succeeds("git push origin HEAD:conclave/x");
        assertThat(forge.app().tokens()).hasSize(before + 1);
        forge.app().issueTokensFor(Duration.ofMinutes(2));
        cloneOf(brief).succeeds("git push origin HEAD:conclave/x");

        assertThat(forge.app().tokens()).hasSize(before + 3);
        assertThat(event(agent, "push", "decision").getCredential()).isEqualTo("bot");
    }

    @Test
    void shouldDownloadEachLfsFileOnceAndUploadNone() throws Exception {
        HostedRepository shop = repository("acme");
        shop.commit(
                "trunk",
                Map.of(".gitattributes", "*.bin filter=lfs -text\n", "data.bin", shop.lfsPointerTo("Large content")));

        Checkout agent = cloneOf(shop);
        assertThat(agent.workspace.resolve("data.bin")).hasContent("Large content");
        assertThat(cloneOf(shop).workspace.resolve("data.bin")).hasContent("Large content");
        assertThat(forge.requests())
                .filteredOn(request -> request.path().equals("/storage/" + Tokens.sha256("Large content")))
                .hasSize(1);

        agent.commit();
        agent.succeeds("git push origin HEAD:conclave/text && echo More > new.bin");
        agent.commit();
        assertThat(agent.fails("git push origin HEAD:conclave/text")).contains("LFS files cannot be uploaded");
        assertThat(agent.agent
                        .browse(agent.remote(shop.name()) + "/info/lfs/objects/" + "0".repeat(64) + "?size=1")
                        .body())
                .contains("has no LFS file");
    }

    @Test
    void shouldAskForManyLfsFilesAtOnceAndWaitOutARateLimit() throws Exception {
        HostedRepository shop = repository("acme");
        var files = new HashMap<>(Map.of(".gitattributes", "*.bin filter=lfs -text\n"));
        for (int file = 0; file < 120; file++) {
            files.put(file + ".bin", shop.lfsPointerTo("Content " + file));
        }
        shop.commit("trunk", files);
        String batch = "/" + shop.name() + ".git/info/lfs/objects/batch";
        forge.limitNext(batch);

        assertThat(cloneOf(shop).succeeds("cat *.bin | grep -o Content | wc -l"))
                .isEqualTo("120");
        assertThat(forge.requests())
                .filteredOn(request -> request.path().equals(batch))
                .hasSizeBetween(3, 6);
    }

    @Test
    void shouldFetchAndPushInASubgroupThatOnlyItsOwnPatternGrants() throws Exception {
        HostedRepository shop = repository("acme/web/front");
        shop.commit("trunk", Map.of(".gitattributes", "*.bin filter=lfs\n", "a.bin", shop.lfsPointerTo("Deep")));

        assertThat(checkout("acme/*", "acme/web/*")
                        .fails("git ls-remote http://forge.conclave.internal/" + shop.name()))
                .contains("is not granted");
        Checkout agent = checkout("acme/*/front/*").cloned(shop.name());
        String commit = agent.commit();
        agent.succeeds("git push origin HEAD:conclave/deep");

        assertThat(agent.workspace.resolve("a.bin")).hasContent("Deep");
        assertThat(shop.tipOf("conclave/deep")).contains(commit);
    }

    @Test
    void shouldReachSubmodulesByTheirSshAndWebAddresses() throws Exception {
        HostedRepository library = repository("acme");
        HostedRepository shop = repository("acme");
        String at = HostedRepository.submoduleAt(library.tipOf("trunk").orElseThrow());
        shop.commit("trunk", Map.of("ssh", at, "web", at, ".gitmodules", """
                [submodule "ssh"]
                path = ssh
                url = git@127.0.0.1:%1$s.git
                [submodule "web"]
                path = web
                url = %2$s/%1$s
                """.formatted(library.name(), forge.url())));
        Checkout agent = checkout("acme/*").cloned(shop.name());

        agent.succeeds("GIT_SSH_COMMAND=false git submodule update --init");

        assertThat(agent.workspace.resolve("ssh/README.md")).hasContent("Shop");
        assertThat(agent.workspace.resolve("web/README.md")).hasContent("Shop");
    }

    @Test
    void shouldNotOpenTheForgeToTheProxyInPublicMode() throws Exception {
        Agent agent = gateway.agent(TestGateway.policy("public"));

        assertThat(agent.askForTunnel(URI.create(forge.url()).getAuthority()))
                .startsWith("HTTP/1.1 403")
                .contains("a forge");
    }

    @Test
    void shouldRewriteOnlyGrantedWebAddressesWhereTheOperatorHasOpenedTheForge() throws Exception {
        Policy.Builder policy = TestGateway.policy(
                        "allowlist", URI.create(forge.url()).getAuthority())
                .setGit(Checkout.rules("acme/*").build());
        Checkout agent = checkout(TestGateway.grant(policy));
        String resolve = "git ls-remote --get-url " + forge.url();

        assertThat(agent.succeeds(resolve + "/acme/shop.git")).isEqualTo(agent.remote("acme/shop"));
        assertThat(agent.succeeds(resolve + "/other/library.git")).startsWith(forge.url());
    }

    @Test
    void shouldAcceptAPushFromAShallowClone() throws Exception {
        HostedRepository shop = repository("acme");
        shop.commit("trunk", Map.of("later.txt", "Later\n"));
        Checkout agent = checkout("acme/*");
        agent.succeeds("git clone -q --depth 1 " + agent.remote(shop.name()) + " .");
        String commit = agent.commit();

        agent.succeeds("git push origin HEAD:conclave/shallow");

        assertThat(shop.tipOf("conclave/shallow")).contains(commit);
    }

    private GitOperation event(Checkout checkout, String operation, String phase) {
        return await(
                        checkout,
                        event -> event.getGit() != null
                                && event.getGit().getOperation().equals(operation)
                                && event.getGit().getPhase().equals(phase))
                .getGit();
    }
}
