package dev.conclave.gateway.github;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.schemas.GitPolicy;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PullRequestPolicyTest {
    @ParameterizedTest
    @CsvSource({"bot, true, true", "bot automerge, true, false", "bot, false, false"})
    void shouldSetOnlyTheRunFilesLabelsOnTheRunsOwnPullRequest(String labels, boolean own, boolean allowed) {
        GitPolicy rules = GitPolicy.newBuilder()
                .setRepositories(List.of("acme/shop"))
                .setBranchPrefix("conclave/")
                .setLabels(List.of("bot"))
                .build();

        PolicyDecision decision =
                PullRequestPolicy.decide(rules, new PullRequestPolicy.Label(List.of(labels.split(" ")), own));

        assertThat(decision instanceof PolicyDecision.Allowed).isEqualTo(allowed);
    }
}
