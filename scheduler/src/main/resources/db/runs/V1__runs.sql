create table runs (
    id             text primary key,
    seq            bigint generated always as identity unique,
    content_sha256 text not null,
    started_by     text not null,
    -- Null for a rejected run.
    profile        text,
    task           text not null,
    metadata       text not null,
    -- A hash of each metadata entry, since an entry may be too long for an index.
    labels         text[] not null,
    created_at     timestamptz not null,
    -- The format of state and needs.
    format         int not null,
    state          text not null,
    -- These three follow from state, and spare queries the reading of it.
    needs          text not null,
    status         text not null,
    finished_at    timestamptz
);
create index runs_unfinished on runs (seq) where finished_at is null;
create index runs_by_label on runs using gin (labels);

create table plans (
    run_id text primary key references runs on delete cascade,
    format int not null,
    plan   text not null
);

-- Answers and results, each as the Avro event that carries it.
create table outcomes (
    run_id      text not null references runs on delete cascade,
    name        text not null,
    fingerprint text not null,
    event       bytea not null,
    primary key (run_id, name)
);

-- The model calls that an unfinished run has counted.
create table settled_calls (
    run_id     text not null references runs on delete cascade,
    request_id text not null,
    primary key (run_id, request_id)
);

create table freezes (
    -- Null freezes every profile.
    profile   text,
    actor     text not null,
    frozen_at timestamptz not null
);
create unique index freezes_by_profile on freezes (coalesce(profile, ''));

create table outbox (
    id      bigint generated always as identity primary key,
    topic   text not null,
    key     text not null,
    value   bytea,
    headers text not null
);
