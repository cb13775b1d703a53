package dev.conclave.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.TestTools;
import dev.conclave.testing.forge.HostedRepository;
import dev.conclave.testing.forge.Ticket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** All that the system's gh is tested for, with the release that the sandbox image has. */
@Tag("server")
class CurrentGhTest extends GitHubTest {
    @BeforeAll
    void putItFirstOnThePath() {
        Path folder = TestTools.nodeModules().resolve("../../gh/bin").normalize();
        Assumptions.assumeTrue(
                Files.exists(folder.resolve("gh")) || "true".equals(System.getenv("CI")),
                "This test needs a current gh in " + folder + ". Run it with 'make test'.");
        path = folder + ":" + path;
    }

    @Test
    void shouldShowTheTitlesOfSubIssuesOnlyFromTheSameRepository() throws Exception {
        HostedRepository shop = repository("acme");
        Ticket epic = shop.openIssue("Checkout", "All of it");
        epic.addSubIssue(shop.openIssue("Add up the totals", ""));
        epic.addSubIssue(repository("secret").openIssue("Hidden plan", ""));

        assertThat(cloneOf(shop).succeeds("gh issue view 1 && gh issue view 1 --json subIssues"))
                .contains("All of it", "Add up the totals")
                .doesNotContain("Hidden plan");
    }
}
