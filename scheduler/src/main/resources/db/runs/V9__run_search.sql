-- The name of a hosted repository, for searches. The state has it too, but a query should not have to parse that.
alter table runs add column repository text;
update runs set repository = substring(state from '"source":\{[^{}]*"name":"([^"\\]+)"');
