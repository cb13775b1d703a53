package dev.conclave.runapi;

import static dev.conclave.runapi.Stage.json;
import static dev.conclave.runapi.Stage.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.config.Configuration;
import dev.conclave.runapi.profiles.Profiles;
import dev.conclave.schemas.BudgetState;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.RunRequest;
import dev.conclave.schemas.Topics;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

@Tag("server")
class TeamRoutesTest {
    private static final String PROFILES = "profiles: {default: {}, shop: {}}\n";
    private static final String ONE = "agents: [{name: a}]";

    private static Stage stage;

    @BeforeAll
    static void start() throws Exception {
        stage = new Stage(PROFILES, Clock.systemUTC());
        stage.budgets = List.of(
                budget("shop", Instant.now().plusSeconds(3600))
                        .setProfiles(List.of("shop"))
                        .build(),
                budget("yesterday", Instant.now().minusSeconds(1))
                        .setOwners(List.of("admin"))
                        .build());
        stage.start();
        stage.keepOthersAlive();
    }

    @AfterAll
    static void stop() throws Exception {
        stage.close();
    }

    @Test
    void shouldRefuseOnlyTheRunsUnderABudgetThatIsSpentNow() {
        HttpResponse<String> refused = stage.post("/runs", "{task: t, profile: shop, " + ONE + "}");
        stage.platform.publish(
                Topics.RUN_REQUESTS,
                "over-kafka",
                RunRequest.newBuilder()
                        .setRunFile("{task: t, profile: shop, " + ONE + "}")
                        .build());

        assertThat(refused.statusCode()).isEqualTo(402);
        assertThat(refused.body()).contains("$4.99 of $5", "budgets.shop.max_cost_usd");
        assertThat(stage.event("over-kafka", EventTypes.RUN_REJECTED)
                        .getRunRejected()
                        .getReason()
                        .toString())
                .contains("The budget 'shop' is spent");
        stage.submit("elsewhere", ONE);
    }

    @Test
    void shouldShowARunnerOnlyItsOwnBudgets() {
        Holder runner = Holder.admin(stage).create("name: ann, role: runner, profiles: [shop]");

        JsonNode own = json(runner.get("/budgets"));

        assertThat(json(stage.get("/budgets")).findValuesAsString("name")).containsExactly("shop", "yesterday");
        assertThat(own.findValuesAsString("name")).containsExactly("shop");
        assertThat(own.at("/budgets/0/spent_usd").decimalValue()).isEqualByComparingTo("4.99");
        assertThat(own.at("/budgets/0").has("owners")).isFalse();
    }

    @Test
    void shouldReloadEveryNodeAndNameOneWhoseOwnFileIsFaulty(@TempDir Path folder) throws Exception {
        Path own = stage.platform.platform().configuration().files().getFirst();
        String before = Files.readString(own);
        String withLab = before.replace("shop: {}", "shop: {}, lab: {}");
        Path other = Files.writeString(folder.resolve("conclave.yaml"), before);
        try (var second = stage.startOnNode("second", Configuration.load(other, Map.of()))) {
            soon().until(() ->
                    json(stage.get("/status")).findValuesAsString("node").contains("second"));
            Profiles ofSecond = second.getBean(Profiles.class);

            Files.writeString(own, withLab.replace("lab: {}", "lab: {limts: {}}"));
            HttpResponse<String> faulty = stage.post("/admin/reload", "");
            assertThat(faulty.statusCode()).isEqualTo(400);
            assertThat(json(faulty).at("/errors/0/message").asString()).contains(own.toString(), "limts");

            Files.writeString(own, withLab);
            Files.writeString(other, "profiles: [");
            JsonNode partial = json(stage.post("/admin/reload", ""));
            assertThat(partial.at("/applied/0").asString()).isEqualTo("profiles");
            assertThat(partial.path("failed").findValuesAsString("node")).containsExactly("second");
            assertThat(partial.at("/failed/0/faults/0").asString()).contains(other.toString());
            assertThat(ofSecond.byName()).doesNotContainKey("lab");

            Files.writeString(other, withLab);
            assertThat(json(stage.post("/admin/reload", "")).path("failed")).isEmpty();
            assertThat(ofSecond.byName()).containsKey("lab");
        }
        stage.submit("new-profile", "profile: lab, " + ONE);
        Holder.admin(stage).create("name: bob, role: runner, profiles: [lab]");
        assertThat(stage.events
                        .await(event -> event.getControl() != null
                                && event.getControl().getAction().equals("reload"))
                        .getControl())
                .extracting("actor", "subject")
                .containsExactly("admin", "profiles");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/runs?=", "/runs?a=%ff", "/runs/none?wait=%ff"})
    void shouldRefuseAQueryThatCannotBeRead(String path) {
        assertThat(stage.get(path).statusCode()).isEqualTo(400);
    }

    private static BudgetState.Builder budget(String name, Instant resetsAt) {
        return BudgetState.newBuilder()
                .setName(name)
                .setMaxCostUsd("5")
                .setSpentUsd("4.99")
                .setResetsAt(resetsAt)
                .setPeriod("day")
                .setExhausted(true);
    }
}
