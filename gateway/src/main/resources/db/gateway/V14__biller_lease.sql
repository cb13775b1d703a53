-- One row: the gateway that charges for sandbox time, and until when the others leave that to it.
create table biller_lease (
    only_row   boolean primary key default true check (only_row),
    holder     text not null,
    held_until timestamptz not null
);
insert into biller_lease (holder, held_until) values ('', now());
