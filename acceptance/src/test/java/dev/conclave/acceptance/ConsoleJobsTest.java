package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jwt.JWTClaimsSet;
import dev.conclave.testing.TestIssuer;
import dev.conclave.testing.forge.TestForge;
import dev.conclave.testing.models.ModelRequest;
import dev.conclave.testing.models.Reply;
import dev.conclave.testing.models.ScriptedProvider;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Instant;
import java.util.Date;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** A team's jobs in Chromium, from {@code console/jobs.mjs}. It leaves a picture of each page in {@code target/console}. */
class ConsoleJobsTest {

    @Test
    @Timeout(300)
    void shouldReadStartCompareSteerAndOversee(@TempDir Path folder) throws Exception {
        try (TestForge forge = TestForge.start(folder);
                var provider = ScriptedProvider.start(
                        request -> Reply.text(answerTo(request)).using(100_000, 0, 0));
                var issuer = new TestIssuer();
                var site = new Site();
                var user = new Installation(forge.configuration() + """
            providers:
              anthropic: {api: anthropic, base_url: "%s", api_key: made-up}
            models:
              claude-x: {provider: anthropic, usd_per_mtok: {input: 1, output: 1}}
              claude-large: {provider: anthropic, usd_per_mtok: {input: 5, output: 1}}
            gateway: {hosts: {site.example.test: 127.0.0.1}}
            budgets: {everyone: {max_cost_usd: 900, period: month}}
            oidc: {issuer: "%s", audience: conclave, profiles: [default]}
            profiles:
              default:
                git: {repositories: ['acme/*']}
                network: {allow_private: [127.0.0.1/32], may_allow: ['*']}
            """.formatted(provider.url(), issuer.url()))) {
            forge.create("acme/calc", "main")
                    .commit(
                            "main",
                            Map.of(
                                    "calc.py", "def add(a, b):\n    return a + b\n",
                                    "tests/test_calc.py",
                                            "from calc import add\n\n\ndef test_add():\n    assert add(1, 2) == 3\n",
                                    "run_tests.py", BenchServer.script("run_tests.py")));
            issuer.up = true;
            user.conclave("start").succeeded();
            runAndAlterItsTrail(user);

            Command.Outcome outcome = ConsoleTest.browse(
                    user, user.api(), "jobs.mjs", Map.of("SITE", site.authority(), "JWT", runnersToken(issuer)));

            assertThat(outcome.succeeded().out())
                    .contains("# fail 0", "# skipped 0")
                    .doesNotContain("# pass 0");
        }
    }

    /** It repeats an answer that the task gives. Of a number, the small model knows only the even ones. */
    private static String answerTo(ModelRequest request) {
        JsonNode content = request.body().at("/messages/0/content");
        String prompt =
                content.isString() ? content.asString() : content.at("/0/text").asString();
        Matcher number = Pattern.compile("Number (\\d)").matcher(prompt);
        if (number.find()) {
            return request.model().equals("claude-large") || Integer.parseInt(number.group(1)) % 2 == 0
                    ? number.group(1)
                    : "0";
        }
        return prompt.replaceFirst("(?s).*?Answer: (.*The end\\.).*", "$1");
    }

    private static void runAndAlterItsTrail(Installation user) throws Exception {
        user.api().run("{id: altered, task: Count, agents: [{driver: command, command: [echo, seven]}]}");
        try (Connection connection = user.database();
                Statement statement = connection.createStatement()) {
            assertThat(
                            statement.executeUpdate(
                                    "update audit.events set json = replace(json, 'seven', 'eight') where run_id = 'altered' and type = 'agent.finished'"))
                    .isOne();
        }
    }

    @SuppressWarnings("JavaUtilDate") // The library takes no other type.
    private static String runnersToken(TestIssuer issuer) {
        return TestIssuer.sign(
                new JWTClaimsSet.Builder()
                        .issuer(issuer.url())
                        .audience("conclave")
                        .subject("developer-7")
                        .claim("conclave_role", "runner")
                        .expirationTime(Date.from(Instant.now().plusSeconds(3600))),
                issuer.key,
                JWSAlgorithm.RS256);
    }
}
