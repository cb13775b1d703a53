package dev.conclave.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.cli.audit.AuditCommand;
import dev.conclave.cli.audit.PolicyCommand;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.client.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class AuditCommandsTest {
    private record Outcome(int status, String out, String err) {}

    private CannedApi api;

    @TempDir
    Path home;

    @BeforeEach
    void start() throws IOException {
        api = new CannedApi();
        Files.writeString(home.resolve("admin.token"), "t0k\n");
    }

    @AfterEach
    void stop() {
        api.close();
    }

    @Test
    void shouldPassOnEveryFilterAndSayWhenThereIsMore() {
        String row = "{'seq':1,'run_id':'r1','type':'message','message':{'kind':'text','content':'a\\u001b[2Jb'}}";
        api.on("GET /audit/events", 200, "{'events':[" + row + "," + row + "]}");

        Outcome outcome = conclave("audit query --run r1 --agent a --attempt 2 --type message --tool shell --host h"
                + " --decision denied --since 1d --until 2026-02-01 -q a&b --limit 1");

        assertThat(api.requests)
                .containsExactly(
                        "GET /audit/events?run_id=r1&agent=a&attempt=2&type=message&tool=shell&host=h"
                                + "&decision=denied&since=2026-01-01T00%3A00%3A00Z&until=2026-02-01T00%3A00%3A00Z&q=a%26b&limit=2");
        assertThat(outcome.out().lines()).hasSize(2).last().asString().endsWith("message  ab");
        assertThat(outcome.err()).contains("raise --limit");
    }

    @Test
    void shouldShowDomainsAndCosts() {
        api.on("GET /audit/domains", 200, "{'domains':[{'host':'pypi.org','allowed':1200,'denied':3}]}");
        String sums = "'calls':2,'cost_usd':1.5,'cost_complete':false,'tokens':{'input':1,'cache_read':6,'output':9}";
        api.on("GET /audit/costs", 200, "{'costs':[{'model':'m'," + sums + "}],'total':{" + sums + "}}");

        assertThat(conclave("audit domains").out()).containsPattern("pypi.org +1,200 +3");
        assertThat(conclave("audit costs --by model").out())
                .containsPattern("m +2 +7 +9 +\\$1.50\\+")
                .contains("Total: $1.50+ for 2 calls");
        assertThat(conclave("audit costs --json").out()).contains("\"cost_usd\": 1.5");
        assertThat(api.authorization).isEqualTo("Bearer t0k");
    }

    @Test
    void shouldExportTheServersTextUnchanged() {
        api.on("GET /audit/export", 200, "é\u0085,b\r\n");
        Path file = home.resolve("r1.zip");

        assertThat(conclave("audit export --format csv").out()).isEqualTo("é\u0085,b\r\n");
        assertThat(conclave("audit export --run r1 --bundle -o " + file).status())
                .isZero();

        assertThat(file).content(UTF_8).isEqualTo("é\u0085,b\r\n");
        assertThat(api.requests).contains("GET /audit/export?run_id=r1&format=bundle");
    }

    @Test
    void shouldExitWithOneOnlyWhenTheRecordIsNotWhole() {
        api.on("GET /audit/verify", 200, "{'ok':true,'runs':1,'events':5,'removed_events':2}");
        assertThat(conclave("audit verify --run r1"))
                .returns(0, Outcome::status)
                .extracting(Outcome::out)
                .asString()
                .contains("5 events of 1 run", "removed 2 events");

        api.on("GET /audit/verify", 200, "{'ok':false,'problems':[{'message':'Row 2 of run a was edited.'}]}");
        assertThat(conclave("audit verify"))
                .isEqualTo(new Outcome(1, "✗ Row 2 of run a was edited.\nThe record is not whole.\n", ""));
    }

    @Test
    void shouldVerifyABundleWithNoServer() throws IOException {
        api.on("GET /audit/key", 200, "{'public_key':'PEM\\n','fingerprint':'ab'}");
        Path key = Files.writeString(home.resolve("key"), conclave("audit key").out());

        assertThat(conclave("audit verify --json " + key + " --key " + key).out())
                .contains("\"key\": \"PEM\\n\"");
        assertThat(api.requests).containsExactly("GET /audit/key");
    }

    @ParameterizedTest
    @CsvSource({
        "audit export --bundle, give --run RUN",
        "audit export --bundle --run r1 --agent a, no other filter",
        "audit export --format xml, ndjson or csv",
        "audit export -o no/such/folder, folder that exists",
        "audit verify r1, FILE --key KEY",
        "audit verify missing.zip --key missing.pub, missing.zip: no such file",
        "audit query --since soon, is not a time",
        "policy suggest unknown, No such thing"
    })
    void shouldRefuseWrongUsage(String line, String message) {
        Outcome outcome = conclave(line);

        assertThat(outcome.status()).isEqualTo(2);
        assertThat(outcome.err()).contains(message);
    }

    @Test
    void shouldSuggestOnlyPlainHostsThatAnEntryWouldHaveAdmitted() {
        api.on("GET /runs/r1", 200, "{'id':'r1'}");
        api.on("GET /audit/events", 200, """
                {'events': [
                  {'type':'egress','egress':{'host':'pypi.org','port':443,'denial':'host'}},
                  {'type':'egress','egress':{'host':'pypi.org','port':80,'denial':'host'}},
                  {'type':'egress','egress':{'host':'2001:db8::1','port':22,'denial':'host'}},
                  {'type':'tool','tool':{'host':'docs.test','target':'https://docs.test:8443/a','denial':'host'}},
                  {'type':'tool','tool':{'target':'tracker GET /','denial':'policy'}},
                  {'type':'egress','egress':{'host':'*.test','port':443,'denial':'host','reason':'No\\nname.'}},
                  {'type':'egress','egress':{'host':'db.test','port':443,'denial':'address','reason':'Private.'}}]}""");

        assertThat(conclave("policy suggest r1").out()).isEqualTo("""
                network:
                  allow:
                    - "[2001:db8::1]:22"  # 1 request
                    - "docs.test:8443"  # 1 request
                    - "pypi.org"  # 2 requests
                # An entry would not help *.test: No name.
                # An entry would not help db.test: Private.
                """);
    }

    private Outcome conclave(String line) {
        var out = new StringWriter();
        var err = new StringWriter();
        CommandLine command = Cli.commandLine(new ProcessEnvironment(
                        Map.of("CONCLAVE_HOME", home.toString(), "CONCLAVE_URL", api.url()),
                        InputStream.nullInputStream(),
                        new PrintWriter(out),
                        new PrintWriter(err),
                        false,
                        false,
                        null,
                        Clock.fixed(Instant.parse("2026-01-02T00:00:00Z"), ZoneOffset.UTC)))
                .addSubcommand(new AuditCommand((_, key) -> JsonObject.empty().with("key", Files.readString(key))))
                .addSubcommand(new PolicyCommand());
        return new Outcome(command.execute(line.split(" ", -1)), out.toString(), err.toString());
    }
}
