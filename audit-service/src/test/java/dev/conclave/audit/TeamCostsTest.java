package dev.conclave.audit;

import static dev.conclave.audit.Samples.at;
import static dev.conclave.audit.Samples.modelCall;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.events.EventFactory;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.RunAccepted;
import dev.conclave.testing.TestPlatform;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("server")
class TeamCostsTest {
    private static final Instant APRIL = Instant.parse("2026-04-01T00:00:00Z");

    private static TestPlatform platform;
    private static RunningAudit audit;

    @BeforeAll
    static void start() throws Exception {
        platform = TestPlatform.create("");
        audit = RunningAudit.start(platform.platform());
        audit.store(
                accepted("a", "ann", "shop", Map.of("team", "web", "it's ?é", "x'%")),
                accepted("b", "bob", "shop", Map.of("team", "api")),
                accepted("c", "ann", "lab", Map.of()),
                at(APRIL.minusMillis(1), modelCall("a", "small", "0.1")),
                at(APRIL, modelCall("a", "large", "0.2")),
                at(APRIL, modelCall("b", "small", "0.4")),
                at(APRIL, modelCall("c", "small", "0.8")),
                at(APRIL, modelCall("unannounced", "small", "1.6")));
    }

    @AfterAll
    static void stop() throws Exception {
        audit.close();
        platform.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            by=owner                                         | /owner             | - 1.6, ann 1.1, bob 0.4
            by=profile                                       | /profile           | - 1.6, lab 0.8, shop 0.7
            by=month                                         | /month             | 2026-03 0.1, 2026-04 3.0
            by=metadata.team                                 | /metadata/team     | - 2.4, api 0.4, web 0.3
            by=month,owner&profile=shop                      | /owner             | ann 0.1, bob 0.4, ann 0.2
            by=metadata.team,metadata.it's%20%3F%C3%A9&owner=ann | /metadata/it's ?é | - 0.8, x'% 0.3
            by=model&metadata.team=web&month=2026-04         | /model             | large 0.2
            by=run&metadata.it's%20%3F%C3%A9=x'%25           | /run_id            | a 0.3
            by=run&month=2026-03                             | /run_id            | a 0.1
            """)
    void shouldGroupAndFilterByWhatIsKnownOfTheRun(String query, String pointer, String expected) {
        assertThat(audit.json("/audit/costs?" + query).get("costs"))
                .extracting(cost -> cost.at(pointer).stringValueOpt().orElse("-") + " " + cost.get("cost_usd"))
                .containsExactly(expected.split(", "));
    }

    @ParameterizedTest
    @ValueSource(strings = {"by=metadata", "by=metadata.", "by=team", "month=2026-13", "month=March", "metadata.=x"})
    void shouldRefuseWhatItCannotUnderstand(String query) {
        assertThat(audit.get("/audit/costs?" + query).statusCode()).isEqualTo(400);
    }

    private static Event accepted(String run, String owner, String profile, Map<String, String> metadata) {
        Event event = new EventFactory("run-api", Clock.systemUTC()).ofRun(run, EventTypes.RUN_ACCEPTED, "");
        event.setRunAccepted(RunAccepted.newBuilder()
                .setStartedBy(owner)
                .setOwner(owner)
                .setProfile(profile)
                .setRunFile("task: t")
                .setAgents(List.of("a"))
                .setMetadata(metadata)
                .build());
        return at(APRIL.minusSeconds(60), event);
    }
}
