-- The workspaces that runs have prepared, for later runs of the same owner to reuse.
create table cached_setups (
    run_id          text primary key references runs on delete cascade,
    seq             bigint generated always as identity unique,
    owner           text not null,
    -- A hash of the profile, the setup command, the sandbox and the network.
    recipe          text not null,
    -- A hash of the bundle and the run's files. Null for a hosted repository.
    source          text,
    image_id        text not null,
    workspace_key   text not null,
    setup_key       text,
    base_commit     text,
    snapshot_sha256 text not null,
    snapshot_bytes  bigint not null,
    layer_sha256    text,
    layer_bytes     bigint not null
);
create index cached_setups_by_recipe on cached_setups (owner, recipe);
