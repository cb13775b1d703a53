name: Test

on:
  push:
    branches: [main]
  pull_request:
  # Each night, with the slow tier.
  schedule:
    - cron: "17 2 * * *"

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: ${{ github.event_name == 'schedule' && 150 || 50 }}
    env:
      TIER: ${{ github.event_name == 'schedule' && 'test-all' || 'test' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "25"
      # With it on the PATH, `make test` installs the programs that Ubuntu lacks.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Let bubblewrap and the browser make user namespaces
        run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      # Only root can start the private engines that some tests need.
      - run: sudo env "PATH=$PATH" "JAVA_HOME=$JAVA_HOME" CI=true make "$TIER"
      - name: Keep the reports and the servers' logs
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: test-reports
          path: |
            */target/surefire-reports
            acceptance/target/server-logs
