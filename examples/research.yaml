# Two researchers read the web, and a summary sets out where they agree and differ. It needs a model's key, and
# a Serper key as web_search.api_key in conclave.yaml:
#   conclave run examples/research.yaml
# Every query and page is in the audit trail.
task: >
  Compare SQLite and DuckDB for a desktop application that analyses ten million rows.
  Give the URL of a source for each claim.
network: {mode: public}
max_cost_usd: 3.00
agents:
  - name: scout
    role: technology_scout
    tools: [web_search, web_fetch]
    max_turns: 12
  - name: researcher
    role: deep_researcher
    tools: [web_search, web_fetch]
    max_turns: 20
synthesis:
  strategy: summary
