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
            repository: {name: acme/shop, directory: ../up}         | repository.directory | inside the workspace
            repository: {name: acme/shop, exclude: [big]}           | repository.exclude   | give repository.path
            repository: {bundle: uploaded, include: [.env]}         | repository.include   | give repository.path
            setup_cache: [package-lock.json]                        | setup_cache          | no effect without setup
            setup: [make], setup_cache: []                          | setup_cache          | is empty
            start: ./start-db                                       | start                | must be a list
            synthesis: {retries: 1}                                 | synthesis.retries    | no effect
            synthesis: {cross_check: false}                         | synthesis.cross_check | no effect
            synthesis: {check: [make], retries: 6}                  | synthesis.retries    | from 0 to 5
            synthesis: {check: [make], report: /tmp/junit.xml}      | synthesis.report     | relative to the folder
            dry_run: true                                           | dry_run              | nothing to try
            attachments: [{path: bug.png}]                          | attachments[0].path  | reads no path
            attachments: [{name: a.png, sha256: unknown}]           | attachments[0].sha256 | names no upload
            attachments: [{name: ../a.png, sha256: uploaded}]       | attachments[0].name  | no folder
            attachments: [{sha256: uploaded}]                       | attachments[0].name  | is required
            attachments: [{name: a, sha256: uploaded}, {name: a, sha256: uploaded}] | attachments[1].name | earlier attachment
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

    @Test
    void shouldCarryTheKeysOfAMonorepoIntoThePlan() {
        var workspace = plan("""
                repository: {bundle: uploaded, directory: ./packages/api/, ignore: ['*.pyc']}, setup: [npm, ci],
                setup_cache: [package-lock.json], start: [./db],
                synthesis: {check: [npm, test], report: reports/*.xml, retries: 2}""", "").workspace();

        assertThat(workspace.directory()).isEqualTo("packages/api");
        assertThat(workspace.ignore()).containsExactly("*.pyc");
        assertThat(workspace.setupCache()).containsExactly("package-lock.json");
        assertThat(workspace.start()).containsExactly("./db");
        assertThat(workspace.report()).isEqualTo("reports/*.xml");
        assertThat(workspace.retries()).isEqualTo(2);
        assertThat(workspace.crossCheck()).isTrue();
    }

    @Test
    void shouldPlanNoAgentForADryRun() {
        RunPlan plan = plan("dry_run: true, synthesis: {check: [make], model: m}", "");

        assertThat(plan.agents()).isEmpty();
        assertThat(plan.judge()).isNull();
        assertThat(plan.workspace().check()).containsExactly("make");
    }

    private static RunPlan plan(String keys, String profiles) {
        return Plans.resolve("{task: t, agents: [{name: a}], " + keys + "}", profiles);
    }
}
