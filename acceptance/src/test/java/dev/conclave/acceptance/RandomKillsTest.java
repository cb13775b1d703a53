package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.forge.TestForge;
import dev.conclave.testing.models.ModelRequest;
import dev.conclave.testing.models.Reply;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.JsonNode;

/**
 * Kills up to three of the six services at once, again and again, while runs fetch a repository, call a model, and
 * have their patches checked. {@code make chaos KILLS=300} says how often.
 */
@Tag("slow")
class RandomKillsTest {
    private static final int KILLS = Integer.getInteger("kills", 20);
    private static final int ROUNDS_IN_A_RUN = 3;
    private static final BigDecimal SMALL_BUDGET = new BigDecimal("0.30");
    private static final BigDecimal LARGE_BUDGET = new BigDecimal("1000");
    private static final int INPUT_TOKENS = 10;

    private record Submitted(CountingRun run, BigDecimal budget) {}

    private final List<Submitted> runs = new ArrayList<>();

    @Test
    @Timeout(value = 2, unit = TimeUnit.HOURS)
    void shouldLoseAndDoubleNothingAndPassNoBudget(TestInfo test) throws Exception {
        var chaos = new Chaos(test);
        try (var deployment = new Deployment();
                var forge = TestForge.start(deployment.folder.resolve("forge"))) {
            forge.create("acme/shop", "main").commit("main", Map.of("count", "0\n"));
            deployment.provider.script(request -> Reply.text("long").using(INPUT_TOKENS, outputOf(request), 0));
            deployment.addEachService(deployment.newEngine(), forge.configuration());
            deployment.start();

            for (int kills = 0, round = 0; kills < KILLS; round++) {
                if (round % ROUNDS_IN_A_RUN == 0) {
                    replaceRun(deployment);
                }
                var members = new ArrayList<>(deployment.members);
                Collections.shuffle(members, chaos.random);
                List<Member> victims = members.subList(0, Math.min(KILLS - kills, 1 + chaos.random.nextInt(3)));
                chaos.awaitMoment();
                for (Member victim : victims) {
                    victim.kill();
                }
                victims.forEach(Member::launch);
                victims.forEach(Member::awaitServing);
                kills += victims.size();
            }
            runs.getLast().run().end();

            int spent = 0;
            for (Submitted submitted : runs) {
                spent += assertSound(deployment, submitted) ? 1 : 0;
            }
            Leftovers.assertNone(deployment);
            System.err.printf(
                    "%d kills during %d runs with %d model calls. %d runs spent their budget.%n",
                    KILLS, runs.size(), deployment.provider.requests().size(), spent);
        }
    }

    /** The run before is told to end, so the next kills meet one run's checks and another's start. */
    private void replaceRun(Deployment deployment) throws IOException {
        if (!runs.isEmpty()) {
            runs.getLast().run().end();
        }
        BigDecimal budget = runs.size() % 3 == 1 ? SMALL_BUDGET : LARGE_BUDGET;
        var run = new CountingRun(deployment, 2, "echo $life > count; " + CountingRun.SPEND, """
                max_cost_usd: %s
                repository: {name: acme/shop}
                synthesis: {strategy: verified, check: [grep, -vx, "0", count]}
                """.formatted(budget));
        Chaos.eventually().until(() -> run.submitTo(deployment.api()), status -> status == 202 || status == 200);
        runs.add(new Submitted(run, budget));
    }

    /** Returns whether the budget stopped an agent, which is the only way in which one may fail. */
    private static boolean assertSound(Deployment deployment, Submitted submitted) throws IOException {
        CountingRun run = submitted.run();
        JsonNode ended = submitted.budget().compareTo(SMALL_BUDGET) > 0 ? run.assertSucceeds() : run.assertEndsOnce();
        List<String> failures = Api.texts(ended.path("agents"), "/failure/kind");
        assertThat(failures).as("%s", ended).isSubsetOf("", "budget");
        long microdollars = deployment.provider.requests().stream()
                .filter(request -> request.mentions(run.id + "/"))
                .mapToLong(request -> INPUT_TOKENS + 10 * outputOf(request))
                .sum();
        assertThat(ended.path("cost_usd").decimalValue())
                .as("the cost of %s, between the provider's bill and the budget", run.id)
                .isBetween(BigDecimal.valueOf(microdollars, 6), submitted.budget());
        return failures.contains("budget");
    }

    /** Each reply is as long as the gateway lets it be. */
    private static long outputOf(ModelRequest request) {
        return request.body().path("max_tokens").asLong();
    }
}
