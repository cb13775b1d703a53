-- Which runs have changed what they need of the dispatcher, so that it reads only those. It prunes this itself.
create table need_changes (
    run_seq    bigint not null,
    changed_in xid8 not null default pg_current_xact_id(),
    changed_at timestamptz not null default now()
);
create index need_changes_by_transaction on need_changes (changed_in);

-- By triggers, so that the changes of an instance of the release before are noted too.
create function note_need_change() returns trigger language plpgsql set search_path from current as $$
begin
    insert into need_changes (run_seq) values (new.seq);
    return null;
end $$;
create trigger needs_begin after insert on runs for each row execute function note_need_change();
create trigger needs_change after update on runs for each row
    when ((old.needs, old.format, old.finished_at) is distinct from (new.needs, new.format, new.finished_at))
    execute function note_need_change();
