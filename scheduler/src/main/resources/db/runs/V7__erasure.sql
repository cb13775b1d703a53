-- What stays of a run that was deleted.
create table erased_runs (
    id        text primary key,
    owner     text not null,
    erased_by text not null,
    erased_at timestamptz not null
);

-- The trail of a deleted run is closed, so its id counts as taken. An erasure holds this lock until it commits.
create function refuse_erased_id() returns trigger language plpgsql set search_path from current as $$
begin
    perform pg_advisory_xact_lock_shared(hashtext('conclave.runs.erasure'), hashtext(new.id));
    return case when exists (select from erased_runs where id = new.id) then null else new end;
end
$$;
create trigger runs_not_erased before insert on runs for each row execute function refuse_erased_id();

alter table runs add column workspace_expired boolean not null default false;
create index runs_by_end on runs (finished_at) where finished_at is not null;
create index runs_with_workspace on runs (finished_at) where finished_at is not null and not workspace_expired;

alter table blob_owners add column stored_at timestamptz not null default now();
create index blob_owners_by_blob on blob_owners (sha256);
create index blob_owners_by_run on blob_owners (run_id, stored_at);

-- Whatever in a plan may name a blob. Too many names only keep a blob longer, or have it looked at in vain.
create function blob_names(plan text) returns text[] language sql immutable
    return array(select distinct (regexp_matches(plan, '[0-9a-f]{64}', 'g'))[1]);
create index plans_by_blob on plans using gin (blob_names(plan));

-- The blobs that a run's records on the topics refer to, such as a long prompt in a task.
create table sent_blobs (
    run_id text not null references runs on delete cascade,
    sha256 text not null,
    primary key (run_id, sha256)
);
create index sent_blobs_by_blob on sent_blobs (sha256);

-- The snapshots and uploads that a run has given up.
create table expired_blobs (
    run_id text not null references runs on delete cascade,
    sha256 text not null,
    primary key (sha256, run_id)
);
create index expired_blobs_by_run on expired_blobs (run_id);

create function runs_using(blob text) returns setof text language sql stable
begin atomic
    select run_id from plans where blob_names(plan) @> array[blob]
    union select run_id from blob_owners where sha256 = blob and run_id is not null
    union select run_id from sent_blobs join runs on id = run_id where sha256 = blob and finished_at is null
    except select run_id from expired_blobs where sha256 = blob;
end;

-- Blobs that were given up together, until those that nothing else uses have been deleted.
create table blob_releases (
    id          text primary key,
    -- With the type, it makes the event that tells the trail. Both are null for uploads that no run has used.
    run_id      text,
    event_type  text,
    actor       text not null,
    blobs       text[] not null,
    -- Whoever stored one of them after this may be about to use it.
    last_use    timestamptz not null,
    released_at timestamptz not null
);
