create table batches (
    id             text primary key,
    -- Whose its runs are, with the role and the profiles that they had.
    owner          text not null,
    role           text not null,
    profiles       text[] not null,
    template       text not null,
    -- The budget that each run has by its template or its profile, and that of the whole batch. Null is no limit.
    run_cost_usd   numeric,
    max_cost_usd   numeric,
    max_concurrent int not null,
    -- Set once a share of the budget has proved too small for a run.
    one_at_a_time  boolean not null default false,
    -- What its ended runs have cost, those that were tried again included.
    spent_usd      numeric not null default 0,
    status         text not null,
    -- Set while its last runs end, to the status that it will then have.
    ending_as      text,
    reason         text,
    cancelled_by   text,
    created_at     timestamptz not null,
    finished_at    timestamptz
);
create index batches_running on batches (created_at) where status = 'running';

create table batch_tasks (
    batch_id     text not null references batches on delete cascade,
    position     int not null,
    name         text not null,
    -- The keys that it lays over the template, as JSON. Both are erased once it has finished.
    keys         text,
    expected     text,
    status       text not null default 'pending',
    -- Its latest run, and the part of the batch's budget that this holds.
    run_id       text,
    held_usd     numeric,
    -- Whether that was all that the batch had left.
    holds_rest   boolean not null default false,
    primary key (batch_id, position)
);
create index batch_tasks_pending on batch_tasks (batch_id, position) where status = 'pending';
create index batch_tasks_running on batch_tasks (batch_id, position) where status = 'running';

-- How each agent did on each finished task. The agent '' is the panel as a whole.
create table batch_scores (
    batch_id    text not null references batches on delete cascade,
    position    int not null,
    agent       text not null,
    model       text,
    -- Null where nothing says what is right.
    passed      boolean,
    -- Whether no other agent passed.
    alone       boolean not null,
    cost_usd    numeric not null,
    duration_ms bigint,
    primary key (batch_id, position, agent)
);
