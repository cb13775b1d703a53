-- Until now the admin token was the only one.
alter table runs add column owner text not null default 'admin';
create index runs_by_owner on runs (owner, seq);

-- A row is never deleted, so that no id is given twice.
create table tokens (
    -- How its holder is recorded: the name, and after it a dot and a number if earlier tokens had that name.
    id           text primary key,
    seq          bigint generated always as identity,
    name         text not null,
    sha256       text not null unique,
    role         text not null,
    profiles     text[] not null,
    created_at   timestamptz not null,
    created_by   text not null,
    expires_at   timestamptz,
    last_used_at timestamptz,
    revoked_at   timestamptz,
    revoked_by   text
);
create index tokens_by_name on tokens (name);

-- The uploads of each owner, and the blobs that the outcomes of their runs refer to.
create table blob_owners (
    owner  text not null,
    sha256 text not null,
    -- Null for an upload.
    run_id text references runs on delete cascade
);
create unique index blob_owners_once on blob_owners (owner, sha256, coalesce(run_id, ''));
