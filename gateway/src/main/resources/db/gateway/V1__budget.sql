-- What each run's settled model calls have cost. Locking a run's row orders the reservations of all gateways.
create table run_spend (
    run_id    text primary key,
    spent_usd numeric not null
);

-- The model calls that are open. A row whose lease has expired is charged in full.
create table reservation (
    request_id    text primary key,
    node          text not null,
    run_id        text not null,
    agent         text not null,
    attempt       integer not null,
    model         text not null,
    provider      text not null,
    route         text not null,
    input_tokens  bigint not null,
    output_tokens bigint not null,
    amount_usd    numeric, -- Null: the model has no price.
    expires_at    timestamptz not null
);

create index reservation_by_run on reservation (run_id);

create table outbox (
    id      bigint generated always as identity primary key,
    topic   text not null,
    key     text not null,
    value   bytea,
    headers text not null
);
