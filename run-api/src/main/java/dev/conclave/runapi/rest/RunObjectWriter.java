package dev.conclave.runapi.rest;

import dev.conclave.kit.blobs.LargeValues;
import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.text.Texts;
import dev.conclave.protocol.Status;
import dev.conclave.runapi.http.JsonResponses;
import dev.conclave.scheduler.RunService;
import dev.conclave.scheduler.state.AgentState;
import dev.conclave.scheduler.state.RunState;
import dev.conclave.scheduler.store.RunSubmission;
import dev.conclave.scheduler.store.StoredRun;
import dev.conclave.schemas.LargeValue;
import dev.conclave.schemas.RunResult;
import dev.conclave.schemas.UnreadableRecordException;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.springframework.http.HttpStatus;
import tools.jackson.databind.node.ObjectNode;

/** The run object of the REST API. */
public final class RunObjectWriter {
    /** The most characters of one text in a list of runs. */
    public static final int BRIEF_CHARACTERS = 500;

    private final RunService runs;
    private final LargeValues largeValues;

    public RunObjectWriter(RunService runs, LargeValues largeValues) {
        this.runs = runs;
        this.largeValues = largeValues;
    }

    /** Replies with the run object. Every text is whole, and the large ones are streamed from the blob store. */
    public void send(StoredRun run, HttpStatus status, HttpServletResponse response) throws IOException {
        ObjectNode object = completed(PlainJson.streamed(runs.report(run), largeValues), run);
        JsonResponses.stream(response, status, out -> out.writeTree(object));
    }

    /** With long texts shortened, and long JSON left out. It reads no blob. */
    public ObjectNode brief(StoredRun run) {
        try {
            return run.readable() ? brief(runs.report(run), run) : unreadable(run);
        } catch (UnreadableRecordException _) {
            return unreadable(run);
        }
    }

    private static ObjectNode brief(RunResult report, StoredRun run) {
        shorten(report);
        return completed(PlainJson.of(report), run);
    }

    /** What a list can still say of a run whose rows are damaged. Asking for the run itself logs the cause. */
    private static ObjectNode unreadable(StoredRun run) {
        RunSubmission submission = run.submission();
        RunResult report = RunResult.newBuilder()
                .setId(submission.id())
                .setStatus(run.state().status())
                .setTask(submission.task())
                .setStartedBy(submission.startedBy())
                .setCreatedAt(submission.createdAt())
                .setFinishedAt(run.state().finishedAt().orElse(submission.createdAt()))
                .setAgents(List.of())
                .setCostUsd("0")
                .setCostComplete(false)
                .build();
        ObjectNode object = brief(report, run).put("unreadable", true);
        return Status.OF_ENDED_RUNS.contains(report.getStatus()) ? object : object.without("finished_at");
    }

    private static ObjectNode completed(ObjectNode object, StoredRun stored) {
        RunState run = stored.state();
        object.remove("artifacts_omitted");
        if (run.finishedAt().isEmpty()) {
            object.remove("finished_at");
        }
        object.put("owner", stored.submission().owner());
        Optional.ofNullable(stored.submission().profile()).ifPresent(profile -> object.put("profile", profile));
        if (run.isStopping()) {
            object.put("stopping", true);
        }
        mark(object, "paused", run.agents().stream().filter(run::holds));
        mark(object, "stopping", run.agents().stream().filter(AgentState::isStopping));
        return object;
    }

    private static void mark(ObjectNode run, String flag, Stream<AgentState> agents) {
        Set<String> names = agents.map(AgentState::name).collect(Collectors.toSet());
        Stream.of("agents", "synthesis_agents")
                .flatMap(list -> run.path(list).valueStream())
                .filter(agent -> names.contains(agent.path("name").asString()))
                .forEach(agent -> ((ObjectNode) agent).put(flag, true));
    }

    private static void shorten(IndexedRecord record) {
        for (Schema.Field field : record.getSchema().getFields()) {
            Object value = record.get(field.pos());
            if (value != null) {
                boolean isLong = value instanceof LargeValue
                        || (value instanceof String text && text.length() > BRIEF_CHARACTERS);
                record.put(field.pos(), isLong && field.getProp("json") != null ? null : shortened(value));
            }
        }
    }

    private static Object shortened(Object value) {
        return switch (value) {
            case String text -> Texts.shorten(text, BRIEF_CHARACTERS);
            case LargeValue large -> Texts.head(large.getPreview(), BRIEF_CHARACTERS - 1) + "…";
            case List<?> items -> items.stream().map(RunObjectWriter::shortened).toList();
            case IndexedRecord record -> {
                shorten(record);
                yield record;
            }
            default -> value;
        };
    }
}
