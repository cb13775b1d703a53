-- Writers no longer take turns. Each reserves a range of positions, and may commit before one with an earlier range.
-- Sequences, since what is written to them holds at once and outside any transaction.
create sequence last_position minvalue 0 start 0;
create sequence latest_time minvalue 0 start 0;

-- Gives the position after which the caller's rows go, and the latest time of all rows before them. Until the caller's
-- transaction ends, it holds an advisory lock whose key has 0x4155 in its top 16 bits and that position in the rest.
create function reserve_positions(wanted integer, newest_ms bigint, out after_position bigint, out after_ms bigint)
language plpgsql set search_path from current as $$
declare
    turn constant bigint := 'last_position'::regclass::oid::bigint;
begin
    begin
        perform pg_advisory_lock(turn);
        -- The tables count too: they have what was stored before these sequences, or by the release before them.
        after_position := greatest((select last_value from last_position), (select max(position) from events),
                                   (select through from checkpoints order by number desc limit 1));
        after_ms := greatest((select last_value from latest_time), (select max(latest_ms) from events));
        perform pg_advisory_xact_lock((x'4155'::bigint << 48) + after_position);
        perform setval('last_position', after_position + wanted), setval('latest_time', greatest(after_ms, newest_ms));
    exception when others or query_canceled then
        perform pg_advisory_unlock(turn);
        raise;
    end;
    perform pg_advisory_unlock(turn);
end $$;

-- The last stored position before which no row can still appear. Only a later statement is sure to see all of them.
create function settled_position() returns bigint language plpgsql set search_path from current as $$
declare
    stored constant bigint := coalesce((select max(position) from events), 0);
begin
    return least(stored, (
        select min(((classid::bigint & 65535) << 32) + objid::bigint) from pg_locks
        where locktype = 'advisory' and objsubid = 1 and classid::bigint >> 16 = x'4155'::bigint
          and database = (select oid from pg_database where datname = current_database())));
end $$;
