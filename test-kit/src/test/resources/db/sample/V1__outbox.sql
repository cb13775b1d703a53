create table outbox (
    id      bigint generated always as identity primary key,
    topic   text not null,
    key     text not null,
    value   bytea,
    headers text not null
);
