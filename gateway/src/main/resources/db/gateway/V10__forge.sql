-- The repositories that each run has used, and whether this node's mirror has been brought up to date for it.
create table repository_visit (
    run_id     text not null,
    repository text not null,
    node       text not null,
    fetched    boolean not null,
    visited_at timestamptz not null default now(),
    primary key (run_id, repository, node)
);

-- Who created each branch that was pushed through the gateway. A row is written once the upstream has accepted it.
create table branch_owner (
    repository text not null,
    ref        text not null,
    run_id     text not null,
    agent      text not null,
    founding   boolean not null, -- The repository was empty, so the forge may have made it the default branch.
    primary key (repository, ref)
);

create table pull_request_owner (
    repository text not null,
    number     integer not null,
    run_id     text not null,
    primary key (repository, number)
);
