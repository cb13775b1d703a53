package dev.conclave.scheduler.store;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.blobs.BlobReferences;
import dev.conclave.kit.blobs.LargeValues;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.AgentSalvaged;
import dev.conclave.schemas.AvroSerde;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.JudgeRequest;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.SynthesisCompleted;
import dev.conclave.schemas.Topics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/** What agents and synthesis answered. Each is kept as an Avro event, whose schemas every later release can read. */
public final class OutcomeStore {
    private static final String AGENT = "agent/";
    private static final String SALVAGE = "salvage/";
    private static final String ROUND = "round/";
    private static final String MESSAGE = "message/";
    private static final String RESULT = "result";

    /** A run's outcomes are read together. Once they take this much, all but the short texts of further ones are blobs. */
    private static final long INLINE_BYTES_OF_RUN = 1 << 20;

    private static final int SHORT_TEXT_BYTES = 4096;

    private final AvroSerde<Event> serde = AvroSerde.of(Topics.EVENTS);
    private final JdbcClient jdbc;
    private final EventFactory events;
    private final OwnerStore owners;
    private final LargeValues largeValues;

    public OutcomeStore(Database database, EventFactory events, OwnerStore owners, LargeValues largeValues) {
        this.largeValues = largeValues;
        this.jdbc = database.jdbc();
        this.events = events;
        this.owners = owners;
    }

    public void keepAgent(String runId, String agent, AgentFinished outcome) {
        Event event = events.ofRun(runId, EventTypes.AGENT_FINISHED, agent);
        event.setAgentFinished(outcome);
        if (bytesOf(runId) > INLINE_BYTES_OF_RUN) {
            largeValues.bound(event, SHORT_TEXT_BYTES);
        }
        keep(AGENT + agent, event);
    }

    public void keepSalvage(Attempt attempt, AgentSalvaged saved) {
        if (salvage(attempt).isEmpty()) {
            Event event = events.ofAttempt(attempt, EventTypes.AGENT_SALVAGED, "");
            event.setAgentSalvaged(saved);
            keep(SALVAGE + attempt.key(), event);
        }
    }

    public Optional<AgentSalvaged> salvage(Attempt attempt) {
        String name = SALVAGE + attempt.key();
        return Optional.ofNullable(read("name = ?", attempt.runId(), name).get(name))
                .map(Event::getAgentSalvaged);
    }

    public void keepSynthesis(String runId, SynthesisCompleted answer) {
        Event event = events.ofRun(runId, EventTypes.SYNTHESIS_COMPLETED, "");
        event.setSynthesisCompleted(answer);
        keep(answer.getResult() == null ? ROUND + answer.getRound() : RESULT, event);
    }

    public void keepMessage(String id, Event told) {
        keep(MESSAGE + id, told);
    }

    /** The texts of those messages, in that order. */
    public List<Object> messages(String runId, List<String> ids) {
        Map<String, Event> all = ids.isEmpty() ? Map.of() : read("starts_with(name, ?)", runId, MESSAGE);
        return ids.stream()
                .map(id -> requireNonNull(requireNonNull(all.get(MESSAGE + id)).getControl()))
                .map(told -> requireNonNull(told.getText()))
                .toList();
    }

    /** How each agent that has ended did so, by name. */
    public Map<String, AgentFinished> agents(String runId) {
        return read("starts_with(name, ?)", runId, AGENT).entrySet().stream()
                .collect(Collectors.toMap(
                        kept -> kept.getKey().substring(AGENT.length()),
                        kept -> requireNonNull(kept.getValue().getAgentFinished())));
    }

    public List<JudgeRequest> judgeRequests(String runId, int round) {
        return synthesis(runId, ROUND + round).orElseThrow().getJudges();
    }

    /** What the agents of the tier that this round started are told. */
    public @Nullable Object briefing(String runId, int round) {
        return synthesis(runId, ROUND + round).orElseThrow().getNextTier();
    }

    /** Makes room for another result, in a run that ends otherwise than synthesis said. */
    public void dropResult(String runId) {
        jdbc.sql("delete from outcomes where run_id = ? and name = ?")
                .params(runId, RESULT)
                .update();
    }

    public Optional<Result> result(String runId) {
        return synthesis(runId, RESULT).map(SynthesisCompleted::getResult);
    }

    private Optional<SynthesisCompleted> synthesis(String runId, String name) {
        return Optional.ofNullable(read("name = ?", runId, name).get(name)).map(Event::getSynthesisCompleted);
    }

    private long bytesOf(String runId) {
        return jdbc.sql("select coalesce(sum(length(event)), 0) from outcomes where run_id = ?")
                .param(runId)
                .query((row, _) -> row.getLong(1))
                .single();
    }

    private void keep(String name, Event event) {
        jdbc.sql("insert into outcomes (run_id, name, fingerprint, event) values (?, ?, ?, ?)")
                .params(event.getRunId(), name, serde.version().fingerprint(), serde.encode(event))
                .update();
        owners.addBlobsOfRun(event.getRunId(), BlobReferences.in(event));
    }

    private Map<String, Event> read(String condition, String runId, String name) {
        var found = new HashMap<String, Event>();
        jdbc.sql("select name, fingerprint, event from outcomes where run_id = ? and " + condition)
                .params(runId, name)
                .query(row -> {
                    found.put(row.getString("name"), serde.decode(row.getBytes("event"), row.getString("fingerprint")));
                });
        return found;
    }
}
