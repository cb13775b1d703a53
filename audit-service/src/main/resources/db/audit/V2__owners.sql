-- Set in a run's first row, run.accepted or run.rejected.
alter table events add column owner text collate "C";
create index events_by_owner on events (owner, run_id) where owner is not null;
