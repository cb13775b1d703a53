-- One row, once tracing has been on: the last run.finished whose trace was exported, and the node that exports.
create table trace_cursor (
    only_row   boolean primary key default true check (only_row),
    position   bigint not null,
    holder     text,
    held_until timestamptz not null default now()
);
