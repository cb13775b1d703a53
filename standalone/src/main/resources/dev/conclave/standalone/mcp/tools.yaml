# The tools of 'conclave mcp', as its clients see them.
start_run:
  description: >-
    Hand a task on the current checkout, with its uncommitted changes, to a panel of agents. Each works on its own copy in
    a sandbox, and the checkout is not changed. This spends money. It returns at once; follow the run with get_run.
  input:
    type: object
    required: [task, max_cost_usd]
    additionalProperties: false
    properties:
      task: {type: string, description: "All that the agents need to know. Name any new interface, so that their tests fit each other's code."}
      max_cost_usd: {type: number, exclusiveMinimum: 0, description: "The most that the whole run may spend, in US dollars."}
      check: {type: string, description: "A shell command that runs the tests, such as 'npm test'. The best patch that passes it wins."}
      setup: {type: string, description: "A shell command that installs dependencies, once, such as 'npm ci'."}
      allow: {type: array, items: {type: string}, description: "Hosts or presets that the sandboxes may reach, such as preset:npm or preset:pypi."}
      agents: {type: integer, minimum: 1, description: "How many copies of one agent. Default: 3."}
      panel: {type: array, items: {type: string}, description: "DRIVER or DRIVER:MODEL for each agent, such as claude-code and codex."}
      directory: {type: string, description: The folder of the checkout in which commands run.}
      profile: {type: string}
get_run:
  description: Wait a while for a run to end, and get its status, its cost and its result. Call it again until it has ended.
  read_only: true
  input:
    type: object
    required: [run_id]
    additionalProperties: false
    properties:
      run_id: {type: string}
      wait_seconds: {type: integer, minimum: 0, description: "Default: 30. It waits for 45 at most."}
get_diff:
  description: Read the winner's changes, or those of any agent, as a patch for 'git apply'. A long one comes in parts.
  read_only: true
  input:
    type: object
    required: [run_id]
    additionalProperties: false
    properties:
      run_id: {type: string}
      agent: {type: string, description: "Default: the winner."}
      offset: {type: integer, minimum: 0, description: Where the last part ended.}
tell:
  description: Send a message to the agents of a run that is going. Each gets it at its next step.
  input:
    type: object
    required: [run_id, text]
    additionalProperties: false
    properties:
      run_id: {type: string}
      text: {type: string}
      agent: {type: string, description: "Default: all."}
follow_up:
  description: >-
    Give the winner of an ended run, or any of its agents, a further task. The new agents have its files and its
    conversation. This spends money. It returns a new run at once; follow that with get_run.
  input:
    type: object
    required: [run_id, task, max_cost_usd]
    additionalProperties: false
    properties:
      run_id: {type: string}
      task: {type: string}
      max_cost_usd: {type: number, exclusiveMinimum: 0, description: "The most that the new run may spend, in US dollars."}
      agent: {type: string, description: "Default: the winner."}
      agents: {type: integer, minimum: 1, description: How many forks.}
      check: {type: string, description: "Default: as before."}
cancel_run:
  description: Stop a run and its spending.
  input:
    type: object
    required: [run_id]
    additionalProperties: false
    properties:
      run_id: {type: string}
