create table compute_backends (
    alias                   text primary key,
    position                int not null unique,
    backend_type            text not null,
    display_name            text not null,
    -- Null for a backend that needs no key.
    api_key_env             text,
    is_active               boolean not null default true,
    is_default              boolean not null default false check (is_active or not is_default),
    -- Null for a backend that uses no image.
    default_template        text,
    default_timeout_seconds int not null default 600,
    default_memory_mb       int not null default 2048,
    cost_per_minute         numeric not null default 0,
    -- Null is no limit but the managers' slots.
    max_concurrent          int
);
create unique index compute_backends_default on compute_backends (is_default) where is_default;

insert into compute_backends
    (alias, position, backend_type, display_name, api_key_env, is_default, default_template, cost_per_minute, max_concurrent)
values ('docker', 1, 'docker', 'Docker', null, true, 'conclave-sandbox', 0, null),
       ('bubblewrap', 2, 'bubblewrap', 'Bubblewrap', null, false, null, 0, null),
       ('e2b', 3, 'e2b', 'E2B', 'E2B_API_KEY', false, 'base', 0.002, 20),
       ('process', 4, 'process', 'Plain process', null, false, null, 0, null);

-- A null leaves the value to the profile, and then to the backend.
create table execution_configs (
    workflow_type   text primary key,
    environment     text not null,
    compute_backend text references compute_backends,
    template        text,
    max_concurrent  int,
    timeout_seconds int
);

insert into execution_configs (workflow_type, environment, max_concurrent)
values ('hypothesis', 'local', 4), ('research', 'local', 3), ('sandbox_fork', 'sandbox', 5);

create table drains (
    node       text primary key,
    actor      text not null,
    drained_at timestamptz not null
);

-- The state of a run now repeats the budget of its plan. Both are edited as text, since jsonb refuses \u0000.
update runs
set state = regexp_replace(state, '"terms":\{', '"terms":{' || budgets.field || ',')
from (select run_id, substring(plan from '"max_cost_usd":[0-9][0-9.E+-]*') as field from plans) as budgets
where budgets.run_id = runs.id and budgets.field is not null;
