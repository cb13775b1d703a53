# Three replicas of Claude Code look into the same data, and vote. It needs a key:
#   export ANTHROPIC_API_KEY=...
#   conclave run examples/claude-code.yaml
# The key stays in the gateway. Each sandbox holds only a placeholder.
task: Which product sold the most units? The orders are in orders.csv. Answer with the product's name alone.
files:
  orders.csv: |
    order,product,units
    1001,kettle,3
    1002,teapot,12
    1003,kettle,7
    1004,strainer,15
    1005,teapot,5
timeout_seconds: 300
agents:
  - name: analyst
    driver: claude-code
    replicas: 3
    max_turns: 10
