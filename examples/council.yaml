# Three advisers weigh one decision, and a chairman gives the verdict. Each is one model call, with no sandbox.
# It needs one of ANTHROPIC_API_KEY, OPENAI_API_KEY and OPENROUTER_API_KEY:
#   conclave run examples/council.yaml
task: Should we split our shop's monolith into services this year?
context:
  engineers: 6
  deploys_per_week: 12
  pain: [The test suite takes 40 minutes, Checkout slows down during imports]
max_cost_usd: 2.00
agents:
  - {name: analyst, role: analyst, environment: local}
  - {name: strategist, role: strategist, environment: local}
  - {name: critic, role: critic, environment: local}
synthesis:
  strategy: chairman
