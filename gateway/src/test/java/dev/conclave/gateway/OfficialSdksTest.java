package dev.conclave.gateway;

import static dev.conclave.gateway.TestGateway.policy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.EventTypes;
import dev.conclave.testing.TestTools;
import dev.conclave.testing.models.Reply;
import dev.conclave.testing.models.ScriptedProvider;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The providers' own libraries for Node and Python as the gateway's clients. */
@Tag("server")
class OfficialSdksTest {
    private static final String CLIENTS = """
            import Anthropic from '@anthropic-ai/sdk';
            import OpenAI from 'openai';
            const anthropic = new Anthropic({baseURL: process.env.GATEWAY, apiKey: 'placeholder'});
            const openai = new OpenAI({baseURL: process.env.GATEWAY + '/v1', apiKey: 'placeholder'});
            const messages = [{role: 'user', content: 'hello'}];
            const claude = {model: 'claude-sonnet-5-6', max_tokens: 1000, messages};
            const chat = {model: 'gpt-6-sol', messages};
            const input = {model: 'gpt-6-sol', input: 'hello'};
            """;

    private static ScriptedProvider provider;
    private static TestGateway gateway;

    @BeforeAll
    static void start() throws Exception {
        provider = ScriptedProvider.start(_ -> Reply.text("unscripted"));
        gateway = new TestGateway(
                "providers: {anthropic: {base_url: 'URL'}, openai: {base_url: 'URL'}, gemini: {base_url: 'URL'}}"
                        .replace("URL", provider.url()));
    }

    @BeforeEach
    void script() {
        provider.script(_ -> Reply.text("ok").using(1000, 100, 0));
    }

    @AfterAll
    static void stop() throws Exception {
        gateway.close();
        provider.close();
    }

    @Test
    void shouldServeAndMeterEachApiStreamedOrNot() throws Exception {
        Agent agent = gateway.agent(TestGateway.grant(policy("private")).setSpendLimitUsd("1"));

        List<String> printed = run(agent, """
                console.log((await anthropic.messages.create(claude)).content[0].text);
                console.log(await anthropic.messages.stream(claude).finalText());
                console.log((await openai.chat.completions.create(chat)).choices[0].message.content);
                let text = '';
                for await (const chunk of await openai.chat.completions.create({...chat, stream: true})) {
                  text += chunk.choices[0].delta.content ?? '';
                }
                console.log(text);
                console.log((await openai.responses.create(input)).output_text);
                for await (const event of await openai.responses.create({...input, stream: true})) {
                  if (event.type === 'response.completed') console.log(event.response.output[0].content[0].text);
                }
                console.log((await anthropic.messages.countTokens({model: claude.model, messages})).input_tokens);
                """);

        assertThat(printed).containsExactly("ok", "ok", "ok", "ok", "ok", "ok", "100");
        assertThat(agent.events(EventTypes.MODEL_COMPLETED))
                .extracting(event -> event.getModel().getCostUsd())
                .containsExactly("0.003", "0.003", "0.003", "0.003", "0.003", "0.003", "0");
    }

    @Test
    void shouldStopEachAtOnceWhenTheBudgetIsGone() throws Exception {
        Agent agent = gateway.agent(TestGateway.grant(policy("private")).setSpendLimitUsd("0.0001"));

        List<String> printed = run(agent, """
                await anthropic.messages.create(claude).catch(e => console.log(e.status, e.error.error.message));
                await openai.responses.create(input).catch(e => console.log(e.code, e.message));
                """);

        assertThat(printed).hasSize(2).allMatch(line -> line.contains("Run budget exhausted"));
        assertThat(printed.getFirst()).startsWith("402");
        assertThat(printed.getLast()).startsWith("insufficient_quota 429");
        assertThat(agent.events(EventTypes.MODEL_REQUESTED)).hasSize(2);
    }

    @Test
    @Tag("slow")
    void shouldServeThePythonSdksWithTheirOwnToolLoops() throws Exception {
        provider.script(
                request -> (request.mentions("weather") && request.toolResults().isEmpty()
                                ? Reply.toolCall("weather", "{\"city\": \"Oslo\"}")
                                : Reply.text(request.mentions("Rain in Oslo") ? "rain" : "ok"))
                        .using(1000, 100, 0));
        Agent agent = gateway.agent(TestGateway.grant(policy("private")).setSpendLimitUsd("5"));
        Agent broke = gateway.agent(TestGateway.grant(policy("private")).setSpendLimitUsd("0.0001"));
        String script = TestTools.checkout()
                .resolve("gateway/src/test/resources/official_sdks.py")
                .toString();

        List<String> printed = output(
                agent,
                new ProcessBuilder(TestTools.modelTool("python/bin/python").toString(), script, broke.url()));

        assertThat(printed)
                .containsExactly(
                        "anthropic ok ok rain 100 402",
                        "chat ok ok rain 429",
                        "responses ok ok rain 429",
                        "gemini ok ok rain 100 402");
        assertThat(agent.events(EventTypes.MODEL_COMPLETED))
                .extracting(event -> event.getModel().getCostUsd())
                .filteredOn(usd -> !usd.equals("0"))
                .hasSize(16)
                .containsOnly("0.003", "0.0028", "0.0032");
        assertThat(broke.events(EventTypes.MODEL_REQUESTED)).hasSize(4);
    }

    private static List<String> run(Agent agent, String script) throws Exception {
        return output(
                agent,
                new ProcessBuilder("node", "--input-type=module", "--eval", CLIENTS + script)
                        .directory(TestTools.nodeModules().getParent().toFile()));
    }

    private static List<String> output(Agent agent, ProcessBuilder client) throws Exception {
        client.environment().clear();
        client.environment().put("GATEWAY", agent.url());
        Process process = client.start();
        List<String> printed = process.inputReader().readAllLines();
        String errors = process.errorReader().readAllAsString();
        assertThat(process.waitFor()).as(errors).isZero();
        return printed;
    }
}
