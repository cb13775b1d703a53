package dev.conclave.cli.display;

import dev.conclave.client.Event;
import dev.conclave.client.JsonObject;
import dev.conclave.client.Run;
import java.time.Instant;

/** Runs and events as the server sends them, written with single quotes. */
final class Samples {
    static final Instant START = Instant.parse("2026-01-02T03:04:05Z");

    private Samples() {}

    static JsonObject json(String text) {
        return JsonObject.parse(text.replace('\'', '"'));
    }

    static Run running() {
        return Run.from(json("{'id':'r1','status':'running','agents':[{'name':'a'},{'name':'bee'}]}")
                .with("created_at", START.toString()));
    }

    static Event event(int second, String agent, String type, String fields) {
        return Event.from(json("{" + fields + "}")
                .with("run_id", "r1")
                .with("type", type)
                .withOptional("agent", agent)
                .with("time", START.plusSeconds(second).toString()));
    }
}
