package dev.conclave.protocol;

import java.util.Set;

/** The names of the fields of a {@link Frame}. */
public final class FrameField {
    public static final String NUMBER = "number";
    public static final String KIND = "kind";
    public static final String CONTENT = "content";
    public static final String TRUNCATED = "truncated";
    public static final String PARENT_CALL_ID = "parent_call_id";
    public static final String TOOL = "tool";
    public static final String CALL_ID = "call_id";
    public static final String NATIVE_NAME = "native_name";
    public static final String INPUT = "input";
    public static final String COMMAND = "command";
    public static final String DIRECTORY = "directory";
    public static final String FAILED = "failed";
    public static final String EXIT_CODE = "exit_code";
    public static final String DURATION_MS = "duration_ms";
    public static final String ATTACHMENT_NAME = "attachment_name";
    public static final String ATTACHMENT = "attachment";
    public static final String NAME = "name";
    public static final String BYTES = "bytes";
    public static final String STATUS = "status";
    public static final String FAILURE_KIND = "failure_kind";
    public static final String FAILURE_MESSAGE = "failure_message";
    public static final String ANSWER = "answer";
    public static final String OUTPUT = "output";
    public static final String REASONING = "reasoning";
    public static final String CONFIDENCE = "confidence";
    public static final String EVIDENCE = "evidence";
    public static final String CHANGES = "changes";
    public static final String JSON = "json";
    public static final String ID = "id";
    public static final String REASON = "reason";

    /** What a worker may put in each type of frame. The bridge refuses any other field. */
    public static final Set<String> OF_MESSAGE = Set.of(
            NUMBER,
            KIND,
            CONTENT,
            TRUNCATED,
            PARENT_CALL_ID,
            TOOL,
            CALL_ID,
            NATIVE_NAME,
            INPUT,
            COMMAND,
            DIRECTORY,
            FAILED,
            EXIT_CODE,
            DURATION_MS,
            ATTACHMENT_NAME,
            ATTACHMENT);

    public static final Set<String> OF_FILE = Set.of(NAME, BYTES);
    public static final Set<String> OF_VERDICT = Set.of(
            STATUS, FAILURE_KIND, FAILURE_MESSAGE, ANSWER, OUTPUT, REASONING, CONFIDENCE, EVIDENCE, EXIT_CODE, CHANGES);

    /** These may be as long as {@code limits.output_line_bytes}. */
    public static final Set<String> LARGE = Set.of(CONTENT, ATTACHMENT, COMMAND, ANSWER, OUTPUT, REASONING, EVIDENCE);

    /** The most that any other field holds. */
    public static final int SMALL_BYTES = 16 * 1024;

    private FrameField() {}
}
