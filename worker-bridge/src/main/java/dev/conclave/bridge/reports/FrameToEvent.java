package dev.conclave.bridge.reports;

import static java.util.Objects.requireNonNull;

import dev.conclave.bridge.frames.ViolationException;
import dev.conclave.bridge.frames.WorkerFrame;
import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.blobs.LargeValues;
import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.config.Limits;
import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import dev.conclave.protocol.FailureKind;
import dev.conclave.protocol.FrameField;
import dev.conclave.protocol.Status;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.AgentSalvaged;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Failure;
import dev.conclave.schemas.GitPolicy;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.LargeValue;
import dev.conclave.schemas.Message;
import dev.conclave.schemas.ToolUse;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Makes events from frames. Who is speaking comes from the grant alone. */
public final class FrameToEvent {
    private static final Set<String> MESSAGE_KINDS = Set.of(
            "text", "thinking", "tool_call", "tool_result", "usage", "result", "stderr", "raw", "terminal", "user");

    private static final Set<String> FAILURE_KINDS = Stream.of(FailureKind.values())
            .filter(FailureKind::mayComeFromWorker)
            .map(FailureKind::word)
            .collect(Collectors.toSet());

    private static final int SUMMARY_CHARACTERS = 500;
    private static final int LABEL_CHARACTERS = 200;
    private static final int NAME_BYTES = 255;

    private final Limits limits;
    private final BlobStore blobs;
    private final LargeValues largeValues;
    private final EventFactory events;

    public FrameToEvent(Limits limits, BlobStore blobs, LargeValues largeValues, EventFactory events) {
        this.limits = limits;
        this.blobs = blobs;
        this.largeValues = largeValues;
        this.events = events;
    }

    public AttemptAllowance allowance(Grant grant) {
        return AttemptAllowance.of(limits, grant.getAssignment());
    }

    /** What the worker is told: its assignment with every large value whole, and its allowance. */
    public String assignment(Grant grant) {
        ObjectNode json = Json.MAPPER.createObjectNode();
        json.put("run", grant.getRunId()).put("agent", grant.getAgent());
        GitPolicy git = grant.getPolicy().getGit();
        boolean forge = git != null
                && !git.getRepositories().isEmpty()
                && !grant.getAssignment().getEnvironment().equals("local");
        json.set(
                "assignment",
                PlainJson.streamed(grant.getAssignment(), largeValues).put("forge", forge));
        json.set("limits", Json.MAPPER.valueToTree(allowance(grant)));
        return Json.MAPPER.writeValueAsString(json);
    }

    /** The text of a field that may be in the blob store. */
    public String whole(Object field) {
        return largeValues.whole(field);
    }

    public Event message(Attempt attempt, long number, WorkerFrame frame, MultiLineRedactor keyLines) {
        var message = new Message();
        message.setNumber(number);
        message.setKind(frame.oneOf(FrameField.KIND, MESSAGE_KINDS));
        String content = keyLines.redact(frame.required(FrameField.CONTENT));
        message.setContent(content);
        message.setTruncated(frame.isTrue(FrameField.TRUNCATED));
        message.setParentCallId(shortened(frame, FrameField.PARENT_CALL_ID, LABEL_CHARACTERS));
        message.setTool(frame.has(FrameField.TOOL) ? tool(frame, message) : null);
        var artifacts = new ArrayList<Artifact>();
        message.setArtifacts(artifacts);
        if (frame.has(FrameField.ATTACHMENT)) {
            artifacts.add(artifact(
                    frame.required(FrameField.ATTACHMENT_NAME), decoded(frame.required(FrameField.ATTACHMENT))));
        }
        if (largeValues.fieldOf(content) instanceof LargeValue whole) {
            message.setContent(whole.getPreview());
            message.setTruncated(true);
            artifacts.add(new Artifact("message-" + number + ".txt", whole.getSha256(), whole.getBytes()));
        }
        Event event = events.ofAttempt(attempt, EventTypes.MESSAGE, Long.toString(number));
        event.setMessage(message);
        return event;
    }

    /** Stores the file as it is: an artifact is never redacted. */
    public Artifact artifact(String name, InputStream content) {
        if (Texts.exceeds(name, NAME_BYTES)
                || name.chars().anyMatch(Character::isISOControl)
                || Stream.of(name.split("/", -1)).anyMatch(Set.of("", ".", "..")::contains)) {
            throw new ViolationException("An artifact's name is not a plain relative path of at most 255 bytes");
        }
        BlobStore.Blob blob = blobs.put(content);
        return new Artifact(Redactor.redact(name), blob.sha256(), blob.bytes());
    }

    public Event verdict(Attempt attempt, WorkerFrame frame, List<Artifact> artifacts) {
        String status = frame.oneOf(FrameField.STATUS, Set.of(Status.SUCCEEDED, Status.FAILED, Status.STOPPED));
        if (status.equals(Status.STOPPED)) {
            return salvage(attempt, frame, artifacts);
        }
        AgentFinished.Builder outcome = AgentFinished.newBuilder()
                .setStatus(status)
                .setExitCode(exitCode(frame))
                .setChanges(
                        frame.has(FrameField.CHANGES) ? ChangesReader.read(frame.required(FrameField.CHANGES)) : null)
                .setArtifacts(artifacts);
        if (status.equals(Status.FAILED)) {
            outcome.setFailure(new Failure(
                    frame.oneOf(FrameField.FAILURE_KIND, FAILURE_KINDS),
                    Texts.shorten(Redactor.redact(frame.required(FrameField.FAILURE_MESSAGE)), 4000)));
        } else {
            outcome.setEvidence(stored(frame, FrameField.EVIDENCE, FrameToEvent::evidence))
                    .setAnswer(largeValues.fieldOf(Redactor.redact(frame.required(FrameField.ANSWER))))
                    .setReasoning(stored(frame, FrameField.REASONING, Redactor::redact))
                    .setConfidence(frame.integerOrNull(FrameField.CONFIDENCE, 0, 100))
                    .setOutput(stored(frame, FrameField.OUTPUT, Redactor::redactJson));
        }
        return events.finished(attempt, outcome.build());
    }

    /** Moves the event's large texts to the blob store, so that it can wait for Kafka without them. */
    public void bound(Event event) {
        largeValues.bound(event, LargeValues.INLINE_BYTES);
    }

    /** The end of an attempt whose worker broke the rules. */
    public Event refusal(Attempt attempt, String reason) {
        return events.failed(
                attempt, FailureKind.BAD_OUTPUT, "The bridge refused what the sandbox sent. " + reason + ".");
    }

    /** It ends nothing: only the manager knows why the worker was stopped. */
    private Event salvage(Attempt attempt, WorkerFrame frame, List<Artifact> artifacts) {
        Event event = events.ofAttempt(attempt, EventTypes.AGENT_SALVAGED, "");
        event.setAgentSalvaged(AgentSalvaged.newBuilder()
                .setChanges(
                        frame.has(FrameField.CHANGES)
                                ? ChangesReader.read(frame.required(FrameField.CHANGES))
                                : ChangesReader.none())
                .setArtifacts(artifacts)
                .build());
        return event;
    }

    /** Each large text of a verdict goes to the blob store before the next is read, so only one is ever in memory. */
    private @Nullable Object stored(WorkerFrame frame, String name, UnaryOperator<String> redactor) {
        return frame.has(name) ? largeValues.fieldOf(redactor.apply(frame.required(name))) : null;
    }

    private static String evidence(String json) {
        String evidence = Redactor.redactJson(json);
        if (!evidence.startsWith("[")) {
            throw new ViolationException("The evidence is not an array");
        }
        return evidence;
    }

    private static InputStream decoded(String base64) {
        try {
            return new ByteArrayInputStream(Base64.getDecoder().decode(base64));
        } catch (IllegalArgumentException e) {
            throw new ViolationException("An attachment is not in Base64");
        }
    }

    private static ToolUse tool(WorkerFrame frame, Message message) {
        var tool = new ToolUse();
        tool.setName(requireNonNull(shortened(frame, FrameField.TOOL, LABEL_CHARACTERS)));
        tool.setCallId(shortened(frame, FrameField.CALL_ID, LABEL_CHARACTERS));
        tool.setNativeName(shortened(frame, FrameField.NATIVE_NAME, LABEL_CHARACTERS));
        tool.setInputSummary(shortened(frame, FrameField.INPUT, SUMMARY_CHARACTERS));
        if (message.getKind().equals("tool_result")) {
            tool.setOutputSummary(Texts.shorten(message.getContent(), SUMMARY_CHARACTERS));
        }
        tool.setCommand(redacted(frame, FrameField.COMMAND));
        tool.setDirectory(redacted(frame, FrameField.DIRECTORY));
        tool.setExitCode(exitCode(frame));
        tool.setFailed(frame.isTrue(FrameField.FAILED));
        tool.setDurationMs(
                frame.has(FrameField.DURATION_MS) ? frame.number(FrameField.DURATION_MS, 0, 1L << 40) : null);
        return tool;
    }

    private static @Nullable Integer exitCode(WorkerFrame frame) {
        return frame.integerOrNull(FrameField.EXIT_CODE, Integer.MIN_VALUE, Integer.MAX_VALUE);
    }

    private static @Nullable String redacted(WorkerFrame frame, String name) {
        String text = frame.text(name);
        return text == null ? null : Redactor.redact(text);
    }

    /** Redacted first: a secret that had been cut in two would no longer have its shape. */
    private static @Nullable String shortened(WorkerFrame frame, String name, int characters) {
        String text = redacted(frame, name);
        return text == null ? null : Texts.shorten(text, characters);
    }
}
