-- A row is committed before a step of a run, and removed with that step. One that stays says that the process died there.
create table step_marks (
    id       bigint generated always as identity primary key,
    run_id   text not null references runs on delete cascade,
    process  text not null,
    begun_at timestamptz not null default now()
);

create index step_marks_by_run on step_marks (run_id);
