-- Which models agreed in a run, or which were right, as JSON.
create table votes (
    run_id  text primary key references runs on delete cascade,
    seq     bigint generated always as identity,
    profile text not null,
    sides   text not null
);
create index votes_by_profile on votes (profile, seq);

-- The names of the webhooks that are told of it. Null is none.
alter table runs add column webhooks text[];
alter table batches add column webhooks text[];

create table webhook_messages (
    id         text primary key default 'msg_' || replace(gen_random_uuid()::text, '-', ''),
    webhook    text not null,
    type       text not null,
    subject    text not null,
    run_id     text references runs on delete cascade,
    -- Both are null once it has been delivered or given up. The row then keeps it from being sent again.
    payload    text,
    due_at     timestamptz,
    tries      int not null default 0,
    created_at timestamptz not null,
    unique (webhook, type, subject)
);
create index webhook_messages_due on webhook_messages (webhook, due_at) where due_at is not null;
create index webhook_messages_by_run on webhook_messages (run_id) where run_id is not null;

-- Whether a check judged the task. In a vote, the place of the group that the agent was in, if it answered.
alter table batch_scores add column checked boolean not null default false, add column side int;
