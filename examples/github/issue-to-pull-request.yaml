# Copy this to .github/workflows. An issue that gets the label 'conclave' becomes a draft pull request.
# Only people with triage rights can set a label, so a stranger's issue spends nothing until one of them has read it.
name: Issue to pull request

on:
  issues:
    types: [labeled]

# The server pushes and opens the pull request, with its own credential.
permissions: {}

concurrency: conclave-${{ github.event.issue.number }}

jobs:
  conclave:
    if: github.event.label.name == 'conclave'
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      # Name the repository in which you keep Conclave, and a commit of it.
      - uses: your-organisation/conclave@main
        with:
          url: ${{ vars.CONCLAVE_URL }}
          token: ${{ secrets.CONCLAVE_TOKEN }}
          task: |
            ${{ github.event.issue.title }}

            ${{ github.event.issue.body }}

            This is issue #${{ github.event.issue.number }}.
          agents: |
            claude-code
            codex
          setup: npm ci
          check: npm test
          allow: preset:npm
          max-cost: "5"
          labels: conclave
