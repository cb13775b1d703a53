-- A statement for each key that was retired, signed by the key that followed it. trail.public_key is the present one.
create table key_rotations (
    number    integer generated always as identity primary key,
    text      text not null,
    signature text not null
);

create index events_that_delete on events (run_id) where type = 'run.deleted';
create index events_that_expire on events (run_id) where type = 'workspace.expired';

-- The blobs of the rows that an erasure removed, until run-api has deleted those that nothing else uses.
create table erased_blobs (
    event_id text collate "C" not null,
    sha256   text collate "C" not null,
    primary key (event_id, sha256)
);
