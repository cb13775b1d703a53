-- Each ref of a push, from just before it goes to the forge until the answer is recorded. A row that stays is of a push
-- that the forge may or may not have carried out.
create table unanswered_push (
    repository text not null,
    ref        text not null,
    run_id     text not null,
    agent      text not null,
    node       text not null,
    new_branch text,             -- Its commit, if the push creates one.
    founding   boolean not null, -- As in branch_owner.
    sent_at    timestamptz not null default now(),
    primary key (repository, ref, run_id, agent)
);
