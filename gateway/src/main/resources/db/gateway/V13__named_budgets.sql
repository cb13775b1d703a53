-- What each owner has spent on each profile, by day in UTC. A named budget is a sum over these rows, so one that is added,
-- renamed or widened in the middle of a period counts all of that period.
create table daily_spend (
    day       date not null,
    profile   text not null,
    owner     text not null,
    spent_usd numeric not null,
    primary key (day, profile, owner)
);

-- The row of daily_spend that a call will be charged to.
alter table reservation
    add column day     date not null default (now() at time zone 'utc')::date,
    add column profile text not null default '',
    add column owner   text not null default '';

-- The alerts that have been raised. A budget with another amount or period starts afresh.
create table budget_alert (
    name         text not null,
    first_day    date not null,
    end_day      date not null,
    max_cost_usd numeric not null,
    action       text not null,
    primary key (name, first_day, end_day, max_cost_usd, action)
);
