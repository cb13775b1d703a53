-- What has been charged for each sandbox that has a price. A row outlives its attempt, so that a gateway which lags
-- behind cannot charge that again. It changes only under the lock of its run's row in run_spend.
create table sandbox_time (
    run_id       text not null,
    agent        text not null,
    attempt      integer not null,
    -- That of the newest meter that any gateway has seen.
    revision     integer not null,
    -- The time that run_spend includes.
    charged_ms   bigint not null,
    -- The time that events have told of, and how many there were.
    announced_ms bigint not null,
    charges      integer not null,
    budget_spent boolean not null,
    closed       boolean not null,
    primary key (run_id, agent, attempt)
);
