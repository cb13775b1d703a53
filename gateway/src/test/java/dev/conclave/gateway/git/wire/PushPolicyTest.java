package dev.conclave.gateway.git.wire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.gateway.git.BranchOwnershipStore;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.schemas.GitPolicy;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PushPolicyTest {
    private static final GitPolicy RULES = GitPolicy.newBuilder()
            .setBranchPrefix("conclave/")
            .setInheritedBranch("conclave/earlier")
            .setProtectedBranches(List.of("main", "conclave/release*"))
            .build();

    @ParameterizedTest
    @CsvSource({
        "refs/heads/conclave/x, CREATE, , allowed, a new branch",
        "refs/heads/conclave/x, CREATE, other/fixer, allowed, a new branch",
        "refs/heads/conclave/x, ADVANCE, run/fixer, allowed, this agent created",
        "refs/heads/conclave/x, DELETE, run/fixer, allowed, this agent created",
        "refs/heads/conclave/x, REWRITE, run/fixer, denied, HEAD:refs/heads/conclave/x-2",
        "refs/heads/conclave/x, ADVANCE, run/other, denied, HEAD:refs/heads/conclave/run-fixer",
        "refs/heads/conclave/x, ADVANCE, other/fixer, denied, that you created",
        "refs/heads/conclave/x, DELETE, , denied, that you created",
        "refs/heads/conclave/run-fixer, ADVANCE, , denied, HEAD:refs/heads/conclave/run-fixer-2",
        "refs/heads/conclave/earlier, ADVANCE, other/pull-request, allowed, this run adds to",
        "refs/heads/conclave/earlier, REWRITE, other/pull-request, denied, that you created",
        "refs/heads/conclave/earlier, DELETE, other/pull-request, denied, that you created",
        "refs/heads/conclave/default, ADVANCE, run/fixer, denied, the default branch",
        "refs/heads/conclave/Release/1, CREATE, , denied, git.protected_branches",
        "refs/heads/main, CREATE, , denied, git.protected_branches",
        "refs/heads/conclave-x, CREATE, , denied, must start with conclave/",
        "refs/tags/conclave/x, CREATE, , denied, only branches",
        "refs/notes/commits, CREATE, , denied, only branches"
    })
    void shouldDecide(String ref, PushPolicy.Kind kind, String owner, String decision, String reason) {
        var policy = new PushPolicy(RULES, "run", "fixer", "refs/heads/conclave/default");
        var creator = Optional.ofNullable(owner)
                .map(name -> name.split("/", 2))
                .map(parts -> new BranchOwnershipStore.Owner(parts[0], parts[1], false));

        PolicyDecision verdict = policy.decide(new PushPolicy.Change(ref, kind, creator));

        assertThat(verdict.decision()).isEqualTo(decision);
        assertThat(verdict.reason()).contains(reason);
    }
}
