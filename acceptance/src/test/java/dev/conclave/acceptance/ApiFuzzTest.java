package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Schemathesis makes requests from the OpenAPI document, and holds the running server's replies to it. */
@Tag("slow")
class ApiFuzzTest {
    /** The one backend has no engine, so no run that it makes up ever starts an agent. */
    @Test
    @Timeout(value = 8, unit = TimeUnit.MINUTES)
    void shouldAnswerEveryRequestAsTheDocumentSays() throws IOException {
        try (var user = new Installation("profiles: {default: {sandbox: {backend: docker}}}")) {
            user.conclave("start").succeeded();
            Api api = user.api();
            api.submit("{id: nightly-42, task: Count, agents: [{driver: command, command: [echo, '42']}]}");
            api.send("POST", "/runs/nightly-42/cancel", "");
            api.await("nightly-42");

            List<String> line = List.of(
                    TestTools.nodeModules().resolve("../../schemathesis/bin/st").toString(),
                    "run",
                    api.base().resolve("/openapi.json").toString(),
                    "--header=Authorization: Bearer " + api.token(),
                    "--checks=not_a_server_error,status_code_conformance,content_type_conformance,response_headers_conformance,response_schema_conformance,ignored_auth",
                    "--phases=examples,coverage,fuzzing",
                    "--seed=1",
                    "--max-examples=10",
                    "--generation-database=none",
                    "--request-timeout=30",
                    "--no-color",
                    // The first two hold their connection open. With no backend, the last rightly answers 503.
                    "--exclude-path-regex=/(stream|terminal|health)$");
            String report = new Command(line, user.environment(), user.folder())
                    .await(Duration.ofMinutes(7))
                    .succeeded()
                    .out();

            System.out.println(report);
            assertThat(report).containsPattern("\\d{3,} generated");
        }
    }
}
