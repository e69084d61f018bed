name: Gate an agent
description: Fail a pull request after which the agent keeps less of its goal, rules or finished work.

inputs:
  host:
    description: The agent, as --host takes it, such as "command:python agent.py".
    required: true
  setup:
    description: A command that prepares a copy of the repository. It runs on the baseline and on the change.
    default: ""
  baseline:
    description: The commit to compare with. A pull request's checkout has its target as the first parent.
    default: HEAD^1
  run-options:
    description: More options for followthrough run, split at spaces.
    default: ""
  gate-options:
    description: More options for followthrough gate, split at spaces.
    default: ""

runs:
  using: composite
  steps:
    - uses: astral-sh/setup-uv@v7
    - name: Install followthrough
      shell: bash
      run: |
        uv tool install --quiet "$GITHUB_ACTION_PATH/../../.."
        uv tool dir --bin >> "$GITHUB_PATH"
    - name: Compare with the baseline
      shell: bash
      env:
        AGENT: ${{ inputs.host }}
        BASELINE: ${{ inputs.baseline }}
        GATE_OPTIONS: ${{ inputs.gate-options }}
        RUN_OPTIONS: ${{ inputs.run-options }}
        SETUP: ${{ inputs.setup }}
      run: |
        read -ra options <<<"${RUN_OPTIONS//$'\n'/ }"
        "$GITHUB_ACTION_PATH/gate-agent" "$BASELINE" --host "$AGENT" ${options[@]+"${options[@]}"}
    - uses: actions/upload-artifact@v6
      if: ${{ !cancelled() }}
      with:
        name: followthrough-${{ github.job }}-${{ strategy.job-index }}
        path: followthrough-logs
