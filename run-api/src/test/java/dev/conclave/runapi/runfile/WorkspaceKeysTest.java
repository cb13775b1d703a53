package dev.conclave.runapi.runfile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.runapi.Plans;
import dev.conclave.scheduler.plan.RunPlan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkspaceKeysTest {
    private static final String PROFILES =
            "{default: {git: {repositories: ['acme/*']}}, reader: {git: {repositories: [acme/shop], read_only: true}}}";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            repository: {path: .}                                   | repository.path      | the server reads no path
            repository: {ref: main}                                 | repository           | exactly one of
            repository: {bundle: unknown}                           | repository.bundle    | names no upload
            repository: {name: 'https://github.com/acme/shop'}      | repository.name      | OWNER/NAME
            repository: {name: acme/..}                             | repository.name      | OWNER/NAME
            repository: {name: other/shop}                          | repository.name      | git.repositories
            repository: {name: acme/shop, ref: --upload-pack}       | repository.ref       | not a name that git takes
            repository: {name: acme/shop, branch: main}             | repository.branch    | starts with conclave/
            repository: {name: acme/shop, branch: conclave/a..b}    | repository.branch    | not a name that git takes
            setup: npm ci                                           | setup                | must be a list
            synthesis: {strategy: voting, check: [make]}            | synthesis.check      | no effect
            synthesis: {check: [make], protect: ['!tests']}         | synthesis.protect[0] | no wildcards but
            synthesis: {open_pull_request: true}                    | synthesis.open_pull_request | hosted repository
            profile: reader, repository: {name: acme/shop}, synthesis: {open_pull_request: true} | synthesis.open_pull_request | git.read_only
            """)
    void shouldRefuseWhatCouldNotWork(String keys, String field, String message) {
        assertThatThrownBy(() -> plan(keys, PROFILES))
                .isInstanceOfSatisfying(
                        RefusedException.class,
                        refused -> assertThat(refused.problems())
                                .singleElement()
                                .satisfies(problem -> {
                                    assertThat(problem.field()).isEqualTo(field);
                                    assertThat(problem.message()).contains(message);
                                }));
    }

    @Test
    void shouldGrantAProfilesRepositoriesButTheOperatorOnlyTheOneNamed() {
        assertThat(plan("repository: {name: Acme/Shop}", PROFILES)
                        .access()
                        .toPolicy()
                        .getGit()
                        .getRepositories())
                .containsExactly("acme/*");
        assertThat(plan("repository: {name: any/thing}", "")
                        .access()
                        .toPolicy()
                        .getGit()
                        .getRepositories())
                .containsExactly("any/thing");
        assertThat(plan("repository: {bundle: uploaded}", "")
                        .access()
                        .toPolicy()
                        .getGit())
                .isNull();
    }

    @Test
    void shouldTakeACheckForVerifiedAndAskAModelOnlyIfOneIsNamed() {
        RunPlan plain = plan("synthesis: {check: [make], protect: []}", "");

        assertThat(plain.strategy()).isEqualTo("verified");
        assertThat(plain.judge()).isNull();
        assertThat(plain.workspace().protect()).isEqualTo("[]");
        assertThat(plan("synthesis: {check: [make], model: m}", "")
                        .judge()
                        .settings()
                        .model())
                .isEqualTo("m");
    }

    private static RunPlan plan(String keys, String profiles) {
        return Plans.resolve("{task: t, agents: [{name: a}], " + keys + "}", profiles);
    }
}
