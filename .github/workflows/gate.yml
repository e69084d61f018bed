name: Gate

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions:
  contents: read

concurrency:
  group: gate-${{ github.ref }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      # The checkout is the pull request merged into its target, so its first parent is the baseline.
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
        with:
          activate-environment: true
      - run: uv sync --no-dev
      - name: Compare the offline run with the target branch
        env:
          ALLOW_MISSING: ${{ contains(github.event.pull_request.labels.*.name, 'scenarios-changed') && 'yes' || '' }}
        run: .github/scripts/gate-against HEAD^1 --summary "$GITHUB_STEP_SUMMARY" ${ALLOW_MISSING:+--allow-missing}
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: logs-and-report
          path: logs
