package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import dev.conclave.testing.models.Reply;
import dev.conclave.testing.models.ScriptedProvider;
import java.math.BigDecimal;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** An operator caps a team's spend, and changes keys, prices and limits while an agent works. */
class TeamsTest {
    private static final String CONFIGURATION = """
            providers: {anthropic: {base_url: "%s"}}
            models: {"claude-x": {usd_per_mtok: {input: 0, output: %d}}}
            profiles:
              shop: {sandbox: {backend: bubblewrap}}
              %s
            budgets:
              shop: {max_cost_usd: %s, period: month, profiles: [shop]}
              secret: {max_cost_usd: 9, period: day, owners: [someone-else]}
            """;
    private static final String CALL =
            "curl -so /dev/null $CONCLAVE_GATEWAY/v1/messages -H content-type:application/json -d '{\"model\": \"claude-x\","
                    + " \"max_tokens\": 5000, \"messages\": [{\"role\": \"user\", \"content\": \"hi\"}]}'";

    @Test
    void shouldStopATeamAtItsBudgetAndGoOnAfterAReload() throws Exception {
        try (var provider = ScriptedProvider.start(request -> Reply.text("ok")
                        .using(10, request.body().path("max_tokens").asLong(), 0));
                var user = new Installation(CONFIGURATION.formatted(provider.url(), 10, "", "0.12"))) {
            Path secrets =
                    Files.writeString(user.home().resolve("secrets.yaml"), "ANTHROPIC_API_KEY: sk-ant-first-key");
            user.conclave("start").succeeded();
            Api admin = user.api();
            String token = Json.MAPPER
                    .readTree(admin.send("POST", "/tokens", "{name: ann, role: runner, profiles: [shop]}")
                            .body())
                    .path("token")
                    .asString();
            var ann = new Api(admin.base(), token);
            String waiting = ann.submit(script("until [ -e go ]; do sleep 0.1; done; " + CALL + "; echo went on"));
            admin.awaitEvent(waiting, "type=agent.started");

            JsonNode spender = ann.run(script("while :; do " + CALL + "; done"));

            assertThat(spender.at("/agents/0/failure/kind").asString())
                    .as("%s", spender)
                    .isEqualTo("budget");
            assertThat(spender.path("cost_usd").decimalValue())
                    .isBetween(new BigDecimal("0.11"), new BigDecimal("0.12"));
            Waiting.patiently()
                    .until(() -> ann.get("/budgets").at("/budgets/0/exhausted").asBoolean());
            assertThat(Api.texts(ann.get("/budgets").path("budgets"), "/name")).containsExactly("shop");
            HttpResponse<String> refused = ann.send("POST", "/runs", script("true"));
            assertThat(refused.statusCode()).isEqualTo(402);
            assertThat(refused.body()).contains("The budget 'shop' is spent");
            assertThat(user.conclave("budgets").succeeded().out())
                    .containsPattern("shop +\\$0.1\\d+ +\\$0.12 +month .* spent");
            assertThat(Scrape.of(admin.base(), admin.token()).sum("conclave_budget_exhausted", "budget=shop"))
                    .isOne();

            user.configure(CONFIGURATION.formatted(provider.url(), 20, "lab: {limits: {max_concurent: 1}}", "plenty"));
            assertThat(user.conclave("reload").exited(2).err())
                    .contains("conclave.yaml", "profiles.lab.limits.max_concurent", "budgets.shop.max_cost_usd");
            assertThat(admin.get("/config")
                            .at("/models/claude-x/usd_per_mtok/output")
                            .asInt())
                    .isEqualTo(10);

            user.configure(CONFIGURATION.formatted(provider.url(), 20, "lab: {sandbox: {backend: bubblewrap}}", "5"));
            Files.writeString(secrets, "ANTHROPIC_API_KEY: sk-ant-second-key");
            assertThat(user.conclave("reload").succeeded().out())
                    .isEqualTo("Reloaded: budgets, models, profiles, secrets.\n");
            user.conclave("exec", waiting, "agent", "--", "touch", "go").succeeded();

            JsonNode wentOn = ann.await(waiting);
            assertThat(wentOn.at("/result/final_answer").asString())
                    .as("%s", wentOn)
                    .isEqualTo("went on");
            assertThat(wentOn.path("cost_usd").decimalValue()).isEqualByComparingTo("0.1");
            assertThat(provider.requests().getLast().headers()).containsEntry("x-api-key", "sk-ant-second-key");
            assertThat(ann.answer(script("echo open again"))).isEqualTo("open again");
            assertThat(admin.answer(script("echo new") + "profile: lab")).isEqualTo("new");
            assertThat(user.conclave("audit", "costs", "--by", "owner,profile,metadata.team")
                            .succeeded()
                            .out())
                    .containsPattern("ann +shop +team=web .* \\$0.2");
            assertThat(Api.texts(admin.events("_system", "type=control"), "/control/action"))
                    .containsOnlyOnce("budget.warning", "budget.spent", "reload");
        }
    }

    private static String script(String script) {
        return """
                task: Run the script
                metadata: {team: web}
                agents: [{name: agent, driver: command, command: [bash, -c, %s]}]
                """.formatted(Json.MAPPER.writeValueAsString(script));
    }
}
