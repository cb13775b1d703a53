# Five agents try to mend a failing test, and the best patch that passes wins. Run it from your own npm project:
#   conclave run path/to/best-of-n.yaml
task: Fix the failing test. Mend the cause, and change no more than you must.
repository: {path: .}
setup: [npm, ci]
network: {allow: ["preset:npm"]}
max_concurrent: 5
max_cost_usd: 5
agents:
  - {name: agent, driver: claude-code, replicas: 5}
synthesis:
  strategy: verified
  check: [npm, test]
