-- One row: what tells this trail from one that is rebuilt later, and the key that it is sealed with.
create table trail (
    only_row   boolean primary key default true check (only_row),
    id         uuid not null default gen_random_uuid(),
    public_key text not null
);

create table events (
    -- The order of commits over all runs. Writers take turns, so every snapshot holds a prefix of it.
    position           bigint primary key,
    seq                bigint not null,
    -- Milliseconds since 1970, which a seal covers in the same spelling whatever the time zone.
    time_ms            bigint not null,
    -- The latest time_ms up to this row. It never falls, which turns a range of time into a range of positions.
    latest_ms          bigint not null,
    id                 text collate "C" not null unique,
    run_id             text collate "C" not null,
    type               text collate "C" not null,
    agent              text collate "C",
    attempt            integer,
    tool               text collate "C",
    host               text collate "C",
    port               integer,
    decision           text collate "C",
    bytes_in           bigint,
    bytes_out          bigint,
    model              text collate "C",
    cost_usd           numeric,
    estimated          boolean,
    input_tokens       bigint,
    output_tokens      bigint,
    cache_read_tokens  bigint,
    cache_write_tokens bigint,
    blobs              text[],
    -- The link of the run's hash chain, over json.
    hash               text not null,
    -- An HMAC over all the columns above.
    seal               text not null,
    json               text not null,
    unique (run_id, seq)
);

create index events_by_type on events (type, position);
create index events_by_host on events (host, position) where host is not null;
create index events_by_tool on events (tool, position) where tool is not null;
create index events_denied on events (position) where decision = 'denied';
create index events_by_time on events (latest_ms, position);
create index events_by_lateness on events ((latest_ms - time_ms)) where latest_ms > time_ms;
create index events_that_finish on events (run_id, seq) where type = 'run.finished';
create index events_by_blob on events using gin (blobs) where blobs is not null;

create table checkpoints (
    number    bigint primary key,
    -- The last position that it covers.
    through   bigint not null,
    text      text not null,
    signature text not null
);

-- What a checkpoint says of one run. Its text has only the digest of each mark, so it can be shown to anyone.
create table marks (
    checkpoint bigint not null,
    run_id     text collate "C" not null,
    -- head: the chain had come this far. removed: retention took the rows up to here.
    kind       text not null,
    seq        bigint not null,
    hash       text not null,
    primary key (checkpoint, run_id)
);

create index marks_by_run on marks (run_id, seq);

-- The blobs of rows that retention removed: those that a run still refers to, and those that wait to be deleted.
create table orphaned_blobs (
    sha256 text collate "C" primary key,
    keep   boolean not null
);
