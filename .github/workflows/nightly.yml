name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: Play nothing, and accept these open regressions. Give their ids from the dashboard, or all.
        type: string

permissions: {}

concurrency:
  group: nightly

jobs:
  evaluate:
    runs-on: ubuntu-latest
    permissions:
      contents: write
    outputs:
      site: ${{ steps.site.outputs.artifact_id }}
    env:
      LOGS: ${{ vars.LOG_DIR || 'history' }}
      AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
      AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
      AWS_DEFAULT_REGION: ${{ vars.AWS_REGION || 'us-east-1' }}
    steps:
      - uses: actions/checkout@v6
      - uses: astral-sh/setup-uv@v7
        with:
          activate-environment: true
      - run: uv sync --no-dev && uv pip install anthropic
      - name: Restore the history
        id: history
        if: ${{ !vars.LOG_DIR }}
        run: .github/scripts/log-history restore "$LOGS"
      - name: Run
        id: runs
        if: ${{ !inputs.accept }}
        # Short of the job's six hours, so that what has run is still saved.
        timeout-minutes: 300
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_MODEL: ${{ vars.OPENAI_MODEL }}
          ANTHROPIC_MODEL: ${{ vars.ANTHROPIC_MODEL }}
          GRADER: ${{ vars.GRADER }}
        run: .github/scripts/nightly-runs "$LOGS"
      - name: Save the history
        if: ${{ always() && steps.history.outcome == 'success' }}
        run: .github/scripts/log-history save "$LOGS"
      - uses: actions/cache/restore@v5
        if: ${{ !cancelled() }}
        with:
          path: site
          key: dashboard-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: dashboard-
      - name: Accept the new levels
        id: accept
        if: ${{ inputs.accept }}
        env:
          ACCEPT: ${{ inputs.accept }}
        run: |
          read -ra ids <<<"${ACCEPT//,/ }"
          followthrough dashboard "$LOGS" --out site "${ids[@]/#/--accept=}"
      - name: Save what was accepted
        if: ${{ inputs.accept && steps.history.outcome == 'success' }}
        run: .github/scripts/log-history save "$LOGS"
      - name: Build the dashboard and check the night
        if: ${{ !cancelled() && (steps.runs.outcome != 'skipped' || steps.accept.outcome == 'success') }}
        run: followthrough dashboard "$LOGS" --out site --check --summary "$GITHUB_STEP_SUMMARY"
      # A regression fails the job, and is published all the same.
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() && hashFiles('site/index.html') }}
        with:
          path: site
          key: dashboard-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-pages-artifact@v5
        id: site
        if: ${{ !cancelled() && hashFiles('site/index.html') }}
        with:
          path: site

  publish:
    needs: evaluate
    # The site shows transcripts, and a private repository's Pages are public on most plans.
    if: >-
      ${{ !cancelled() && needs.evaluate.outputs.site
      && (toJSON(github.event.repository.private) == 'false' || vars.PUBLISH_DASHBOARD == 'true') }}
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/deploy-pages@v5
        id: deployment
