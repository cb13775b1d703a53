package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

/** A user in one package of a monorepo, with a team's run file, as the options of {@code run} serve them. */
@ExtendWith(SharedServer.Resolver.class)
class AskingTest {
    private static final String HERE = "cd asking/mono/packages/api; ";

    private Installation user;

    @BeforeEach
    void makeTheRepository(SharedServer server) throws IOException {
        user = server.user;
        user.shell("""
                        rm -rf asking; mkdir asking; cd asking
                        git='git -c user.name=u -c user.email=u@example.test -c protocol.file.allow=always'
                        git init -q lib; echo from-the-submodule > lib/word; git -C lib add -A; $git -C lib commit -qm lib
                        git init -q mono; cd mono; mkdir -p packages/api; echo .env > .gitignore
                        echo broken > packages/api/state; echo from-the-env > packages/api/.env
                        echo 'git describe; cat .env ../../lib/word; echo "1 failed"; grep -q mended state' > packages/api/check.sh
                        $git submodule -q add ../lib; git add -A; $git commit -qm first; $git tag -am one v1.2.3
                        echo '*.pyc' > ../ignore; git config core.excludesFile "$PWD/../ignore"
                        """).succeeded();
        user.write("asking/team.yaml", """
                profile: bubblewrap
                repository: {path: .}
                agents:
                  - name: fixer
                    driver: command
                    command: [sh, -c, 'cat > task; cp "$CONCLAVE_ATTACHMENTS/état" state; touch state.pyc']
                """);
    }

    @Test
    void shouldTryTheCheckAndStartNoAgent() {
        JsonNode run = user.shell(
                        HERE
                                + "conclave run ../../../team.yaml --dir . --include .env --check 'sh check.sh' --dry-run --json")
                .succeeded()
                .json();

        assertThat(run.path("agents")).isEmpty();
        assertThat(run.at("/result/summary").asString())
                .contains("dry run", "fails on the untouched base", "v1.2.3", "from-the-env", "from-the-submodule");
    }

    @Test
    void shouldMendThePackageFromATaskFileAndAnAttachmentInALocaleThatIsNotInstalled() {
        Command.Outcome outcome = user.shell(HERE + """
                        export LANG=xx_XX.UTF-8; e=$(printf '\\303\\251')
                        echo mended > "../../../${e}tat"; printf 'Mend caf%s\\r\\n' "$e" > ../../../TASK.md
                        conclave run ../../../team.yaml --task-file ../../../TASK.md --attach "../../../${e}tat" \\
                            --dir packages/api --include .env --check 'sh check.sh' > ../../../result
                        conclave apply "$(sed -n 's/^Run \\([^ ]*\\) succeeded.*/\\1/p' ../../../result)" >&2
                        git status --short --ignored; cat state task""").succeeded();

        assertThat(outcome.err()).contains("┊ 1 failed");
        assertThat(outcome.out().lines()).containsExactly(" M state", "?? task", "!! .env", "mended", "Mend café");
    }

    @Test
    void shouldApplyTheChangesOfAnAgentThatPrintedNothing() {
        Command.Outcome outcome = user.shell(HERE + """
                        echo 'id: silent' >> ../../../team.yaml; sed -i 's/cp .* state;//' ../../../team.yaml
                        conclave run ../../../team.yaml --task Hush >&2 || true
                        conclave apply silent >&2; cat ../../task""").succeeded();

        assertThat(outcome.out()).isEqualTo("Hush");
    }
}
