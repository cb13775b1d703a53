package dev.conclave.runapi.runfile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.conclave.kit.document.Problem;
import dev.conclave.runapi.Plans;
import dev.conclave.runapi.agents.DefaultModels;
import dev.conclave.runapi.settings.TestSettings;
import dev.conclave.scheduler.plan.RunPlan;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is refused before it costs money or memory. */
class EarlyRefusalTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            max_cost_usd: 1, agents: [{model: priced}, {model: odd}]                             | agents[1].model
            profile: capped, agents: [{model: odd}]                                              | agents[0].model
            max_cost_usd: 1, agents: [{model: priced}], synthesis: {strategy: chairman, model: odd} | synthesis.model
            """)
    void shouldRefuseAModelWithNoPriceUnderABudget(String keys, String field) {
        var refused = catchThrowableOfType(RefusedException.class, () -> resolve(parse(keys)));

        assertThat(refused.problems()).singleElement().satisfies(problem -> {
            assertThat(problem.field()).isEqualTo(field);
            assertThat(problem.message()).contains("no price");
        });
    }

    @Test
    void shouldTakeAModelWithNoPriceWhereThereIsNoBudget() {
        assertThat(resolve(parse("agents: [{model: odd}]")).agentNames()).hasSize(1);
    }

    @Test
    void shouldUseTheSubmittersProfileOnlyWhereTheFileNamesNone() {
        RunFile unnamed = parse("agents: [{model: priced}]");
        RunFile named = parse("profile: default, agents: [{model: priced}]");

        assertThat(resolve(unnamed.withDefaultProfile("capped")).maxCostUsd()).isEqualByComparingTo("2");
        assertThat(resolve(named.withDefaultProfile("capped")).maxCostUsd()).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"agents: [{}], %s", "agents: [{%s}]", "agents: [{}], synthesis: {%s}"})
    void shouldAnswerFortyThousandUnknownKeysBriefly(String place) {
        String keys = IntStream.range(0, 40_000).mapToObj(i -> "k" + i + ": 1").collect(Collectors.joining(", "));

        var refused = catchThrowableOfType(RefusedException.class, () -> resolve(parse(place.formatted(keys))));

        assertThat(refused.problems()).hasSize(51).last().matches(Problem::isOverflow);
    }

    @Test
    void shouldNotEchoALongKeyWhole() {
        String keys = "agents: [{}], ? " + "k".repeat(100_000) + " : 1";

        var refused = catchThrowableOfType(RefusedException.class, () -> resolve(parse(keys)));

        assertThat(refused.problems().toString()).contains("not a known key").hasSizeLessThan(1000);
    }

    private static RunFile parse(String keys) {
        return Plans.parse("{task: t, " + keys + "}");
    }

    private static RunPlan resolve(RunFile file) {
        return file.resolve(
                Plans.profiles("{default: {}, capped: {limits: {max_cost_usd: 2}}}"),
                new DefaultModels(null, () -> Set.of("anthropic"), "odd"::equals),
                new TestSettings().choices(),
                _ -> false);
    }
}
