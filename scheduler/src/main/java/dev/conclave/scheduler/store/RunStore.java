package dev.conclave.scheduler.store;

import dev.conclave.kit.database.Database;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.protocol.Status;
import dev.conclave.scheduler.plan.ParentLink;
import dev.conclave.scheduler.plan.RepositorySource;
import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.scheduler.state.RunState;
import dev.conclave.scheduler.state.SlotNeeds;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.core.type.TypeReference;

/** Runs and their plans. A method joins the caller's transaction. */
public final class RunStore {
    private static final String COLUMNS = "seq, id, started_by, owner, profile, metadata, created_at, format, state";

    /** A run that has not ended. */
    public record Unfinished(String id, String owner, String profile, SlotNeeds needs) {}

    private final JdbcClient jdbc;
    private final LenientRows lenient = new LenientRows();

    public RunStore(Database database) {
        jdbc = database.jdbc();
    }

    /** False, with nothing stored, if the id is taken. */
    public boolean insert(RunSubmission submission, String contentSha256, RunState state) {
        RepositorySource source = state.terms().source();
        String repository = source == null ? null : source.name();
        return jdbc.sql("""
                        insert into runs (id, content_sha256, started_by, owner, profile, task, metadata, labels,
                            created_at, format, state, needs, status, finished_at, webhooks, repository)
                        values (:id, :content, :started_by, :owner, :profile, :task, :metadata,
                            string_to_array(:labels, ','), :created_at, :format, :state, :needs, :status, :finished_at, string_to_array(nullif(:webhooks, ''), ','),
                            :repository)
                        on conflict (id) do nothing""")
                        .params(columnsOf(submission.id(), state))
                        .param("content", contentSha256)
                        .param("repository", repository)
                        .param("webhooks", String.join(",", state.terms().webhooks()))
                        .param("started_by", submission.startedBy())
                        .param("owner", submission.owner())
                        .param("profile", submission.profile())
                        .param("task", submission.task())
                        .param("metadata", Json.MAPPER.writeValueAsString(submission.metadata()))
                        .param(
                                "labels",
                                labelsOf(
                                        submission.metadata(),
                                        repository,
                                        Optional.ofNullable(state.terms().parent())
                                                .map(ParentLink::run)
                                                .orElse(null)))
                        .param("created_at", utc(submission.createdAt()))
                        .update()
                == 1;
    }

    public void insertPlan(String id, RunPlan plan) {
        jdbc.sql("insert into plans (run_id, format, plan) values (?, ?, ?)")
                .params(id, StoredJson.FORMAT, StoredJson.write(plan))
                .update();
    }

    public RunPlan plan(String id) {
        return jdbc.sql("select format, plan from plans where run_id = ?")
                .param(id)
                .query((row, _) -> StoredJson.read(row.getInt("format"), row.getString("plan"), RunPlan.class))
                .single();
    }

    public String ownerOf(String id) {
        return jdbc.sql("select owner from runs where id = ?")
                .param(id)
                .query((row, _) -> row.getString(1))
                .single();
    }

    public boolean hasExpiredWorkspace(String id) {
        return jdbc.sql("select exists (select from expired_blobs where run_id = ?)")
                .param(id)
                .query(Boolean.class)
                .single();
    }

    public Optional<String> contentSha256(String id) {
        return jdbc.sql("select content_sha256 from runs where id = ?")
                .param(id)
                .query((row, _) -> row.getString(1))
                .optional();
    }

    /** The state, which nobody else can change until the transaction ends. */
    public Optional<RunState> lock(String id) {
        return jdbc.sql("select format, state from runs where id = ? for no key update")
                .param(id)
                .query((row, _) -> stateIn(row))
                .optional();
    }

    public void update(String id, RunState state) {
        jdbc.sql("""
                update runs set format = :format, state = :state, needs = :needs, status = :status,
                    finished_at = :finished_at
                where id = :id""").params(columnsOf(id, state)).update();
        if (state.finishedAt().isPresent()) {
            jdbc.sql("delete from settled_calls where run_id = ?").param(id).update();
            jdbc.sql("select pg_notify(?, ?)")
                    .params(RunEndListener.CHANNEL, id)
                    .query()
                    .listOfRows();
        }
    }

    public Optional<StoredRun> find(String id) {
        return jdbc.sql("select " + COLUMNS + ", task from runs where id = ?")
                .param(id)
                .query((row, _) -> runIn(row))
                .optional();
    }

    /** Newest first, and each with only so many characters of its task. */
    public List<StoredRun> list(RunFilter query, int taskCharacters) {
        return jdbc.sql("select " + COLUMNS + """
                        , status, finished_at, left(task, :characters) as task from runs
                        where (:statuses = '' or status = any (string_to_array(:statuses, ',')))
                            and (:since::timestamptz is null or created_at >= :since)
                            and (:until::timestamptz is null or created_at < :until)
                            and (:started_by::text is null or started_by = :started_by)
                            and (:owner::text is null or owner = :owner)
                            and (:labels = '' or labels @> string_to_array(:labels, ','))
                            and (:words = '' or not exists (
                                select from unnest(string_to_array(lower(:words), ' ')) as word
                                where strpos(lower(concat_ws(' ', id, repository, task)), word) = 0))
                          and seq < :before
                        order by seq desc limit :limit""")
                .param("characters", taskCharacters)
                .param("statuses", String.join(",", query.statuses()))
                .param("words", String.join(" ", query.words()))
                .param("since", utc(query.since()))
                .param("until", utc(query.until()))
                .param("started_by", query.startedBy())
                .param("owner", query.owner())
                .param("labels", labelsOf(query.metadata(), query.repository(), query.parent()))
                .param("before", Objects.requireNonNullElse(query.beforeSeq(), Long.MAX_VALUE))
                .param("limit", query.limit())
                .query((row, _) -> listedIn(row))
                .list();
    }

    /** Oldest first, and without any that cannot be read. */
    public List<Unfinished> unfinished() {
        return jdbc
                .sql("select id, owner, profile, format, needs from runs where finished_at is null order by seq")
                .query((row, _) -> unfinishedIn(row, lenient))
                .list()
                .stream()
                .flatMap(Optional::stream)
                .toList();
    }

    /** Those of them that wait for some time to come, without any that cannot be read. */
    public List<StoredRun> withDeadline() {
        return jdbc
                .sql("select " + COLUMNS
                        + ", task from runs where finished_at is null and needs ~ '\"deadline\":[^n]' order by seq")
                .query((row, _) -> lenient.read(row.getString("id"), () -> runIn(row)))
                .list()
                .stream()
                .flatMap(Optional::stream)
                .toList();
    }

    public int countUnfinished() {
        return jdbc.sql("select count(*) from runs where finished_at is null")
                .query((row, _) -> row.getInt(1))
                .single();
    }

    /** How many of the profile's runs have not started. Until the transaction ends, no other can count them. */
    public int lockQueue(String profile) {
        jdbc.sql("select pg_advisory_xact_lock(hashtext('conclave.runs.queue'), hashtext(?))")
                .param(profile)
                .query()
                .listOfRows();
        return jdbc.sql("select count(*) from runs where finished_at is null and profile = ? and status = ?")
                .params(profile, Status.QUEUED)
                .query((row, _) -> row.getInt(1))
                .single();
    }

    public boolean isSettled(String id, String requestId) {
        return !jdbc.sql("select 1 from settled_calls where run_id = ? and request_id = ?")
                .params(id, requestId)
                .query()
                .listOfRows()
                .isEmpty();
    }

    public void settle(String id, String requestId) {
        jdbc.sql("insert into settled_calls (run_id, request_id) values (?, ?)")
                .params(id, requestId)
                .update();
    }

    /** Keeps every other scheduler from giving out slots until the transaction ends. */
    public void lockSlots() {
        jdbc.sql("select pg_advisory_xact_lock(hashtext('conclave.runs.slots'))")
                .query()
                .listOfRows();
    }

    private static Map<String, @Nullable Object> columnsOf(String id, RunState state) {
        var columns = new HashMap<String, @Nullable Object>();
        columns.put("id", id);
        columns.put("format", StoredJson.FORMAT);
        columns.put("state", StoredJson.write(state));
        columns.put("needs", StoredJson.write(state.needs()));
        columns.put("status", state.status());
        columns.put("finished_at", utc(state.finishedAt().orElse(null)));
        return columns;
    }

    static Optional<Unfinished> unfinishedIn(ResultSet row, LenientRows lenient) throws SQLException {
        return lenient.read(
                row.getString("id"),
                () -> new Unfinished(
                        row.getString("id"),
                        row.getString("owner"),
                        row.getString("profile"),
                        StoredJson.read(row.getInt("format"), row.getString("needs"), SlotNeeds.class)));
    }

    private StoredRun listedIn(ResultSet row) throws SQLException {
        Optional<StoredRun> whole = lenient.read(row.getString("id"), () -> runIn(row));
        if (whole.isPresent()) {
            return whole.get();
        }
        RunSubmission submission = submissionIn(row, Map.of());
        OffsetDateTime end = row.getObject("finished_at", OffsetDateTime.class);
        RunState state =
                RunState.hollow(row.getString("status"), end == null ? submission.createdAt() : end.toInstant());
        return new StoredRun(row.getLong("seq"), submission, state, false);
    }

    private static StoredRun runIn(ResultSet row) throws SQLException {
        var metadata = Json.MAPPER.readValue(row.getString("metadata"), new TypeReference<Map<String, String>>() {});
        return new StoredRun(row.getLong("seq"), submissionIn(row, metadata), stateIn(row), true);
    }

    private static RunSubmission submissionIn(ResultSet row, Map<String, String> metadata) throws SQLException {
        return new RunSubmission(
                row.getString("id"),
                row.getString("started_by"),
                row.getString("owner"),
                row.getString("profile"),
                row.getString("task"),
                metadata,
                row.getObject("created_at", OffsetDateTime.class).toInstant());
    }

    private static RunState stateIn(ResultSet row) throws SQLException {
        return StoredJson.read(row.getInt("format"), row.getString("state"), RunState.class);
    }

    /** A repository's label has no NUL, one of the metadata has one, and a parent's has two, so no two kinds meet. */
    private static String labelsOf(Map<String, String> metadata, @Nullable String repository, @Nullable String parent) {
        return Stream.of(
                        metadata.entrySet().stream().map(entry -> entry.getKey() + "\0" + entry.getValue()),
                        Stream.ofNullable(repository).map(name -> name.toLowerCase(Locale.ROOT)),
                        Stream.ofNullable(parent).map(id -> "\0\0" + id))
                .flatMap(labels -> labels)
                .map(Tokens::sha256)
                .collect(Collectors.joining(","));
    }

    private static @Nullable OffsetDateTime utc(@Nullable Instant time) {
        return time == null ? null : time.atOffset(ZoneOffset.UTC);
    }
}
