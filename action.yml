name: Conclave
description: Have several AI agents work on a task in this repository, and open a pull request with the best patch.
inputs:
  url: {description: The address of your Conclave server., required: true}
  token: {description: A runner's token., required: true}
  task: {description: What the agents are to do., required: true}
  check: {description: A shell command that judges each patch., required: true}
  setup: {description: A shell command that prepares the workspace.}
  agents:
    description: One DRIVER or DRIVER:MODEL on each line, or a run file's agents as a JSON array.
    default: claude-code
  allow: {description: "Hosts that the agents may reach, such as preset:npm, with commas or spaces between."}
  max-cost: {description: The budget in US dollars., default: "5"}
  profile: {description: The server's profile to run under.}
  repository: {description: OWNER/NAME., default: "${{ github.repository }}"}
  ref: {description: "The branch to start from, which the pull request goes to. By default the repository's own."}
  draft: {description: Whether the pull request is a draft., default: "true"}
  labels: {description: "The pull request's labels, with commas between."}
outputs:
  run-id: {description: The run's id., value: "${{ steps.run.outputs.run-id }}"}
  status: {description: "succeeded, failed or cancelled.", value: "${{ steps.run.outputs.status }}"}
  cost-usd: {description: What the run has cost., value: "${{ steps.run.outputs.cost-usd }}"}
  pull-request: {description: "Its address, if one was opened.", value: "${{ steps.run.outputs.pull-request }}"}
runs:
  using: composite
  steps:
    - id: run
      shell: bash
      # Inputs reach the script only as variables, so no text in them is ever run.
      env:
        CONCLAVE_URL: ${{ inputs.url }}
        CONCLAVE_TOKEN: ${{ inputs.token }}
        INPUT_TASK: ${{ inputs.task }}
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_SETUP: ${{ inputs.setup }}
        INPUT_AGENTS: ${{ inputs.agents }}
        INPUT_ALLOW: ${{ inputs.allow }}
        INPUT_MAX_COST: ${{ inputs.max-cost }}
        INPUT_PROFILE: ${{ inputs.profile }}
        INPUT_REPOSITORY: ${{ inputs.repository }}
        INPUT_REF: ${{ inputs.ref }}
        INPUT_DRAFT: ${{ inputs.draft }}
        INPUT_LABELS: ${{ inputs.labels }}
      run: |
        python3 -I -m venv "$RUNNER_TEMP/conclave"
        "$RUNNER_TEMP/conclave/bin/pip" install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH/clients/python"
        exec "$RUNNER_TEMP/conclave/bin/python" "$GITHUB_ACTION_PATH/clients/action/open_pull_request.py"
