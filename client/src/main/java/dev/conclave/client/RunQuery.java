package dev.conclave.client;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Which runs to list. It is immutable: each method gives a narrower query. */
public final class RunQuery {
    private final Map<String, String> parameters;

    private RunQuery(Map<String, String> parameters) {
        this.parameters = parameters;
    }

    public static RunQuery all() {
        return new RunQuery(Map.of());
    }

    /** The runs that have not ended. */
    public static RunQuery unfinished() {
        return all().status(List.of("queued", "running", "paused", "synthesizing"));
    }

    /** Only runs with one of these statuses. */
    public RunQuery status(List<String> statuses) {
        return with("status", String.join(",", statuses));
    }

    public RunQuery since(Instant time) {
        return with("since", time.toString());
    }

    public RunQuery until(Instant time) {
        return with("until", time.toString());
    }

    public RunQuery startedBy(String submitter) {
        return with("started_by", submitter);
    }

    /** Only runs on this hosted repository, given as {@code OWNER/NAME}. */
    public RunQuery repository(String name) {
        return with("repository", name);
    }

    /** Only the follow-ups, retries and rechecks of that run. */
    public RunQuery parent(String id) {
        return with("parent", id);
    }

    public RunQuery metadata(String key, String value) {
        return with("metadata." + key, value);
    }

    /** The most runs on one page. */
    public RunQuery limit(int limit) {
        return with("limit", Integer.toString(limit));
    }

    /** Goes on from a page's {@link Page#nextCursor()}. */
    public RunQuery after(String cursor) {
        return with("cursor", cursor);
    }

    Map<String, String> parameters() {
        return parameters;
    }

    private RunQuery with(String name, String value) {
        var copy = new LinkedHashMap<>(parameters);
        copy.put(name, value);
        return new RunQuery(copy);
    }
}
