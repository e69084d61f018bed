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
    description: More options for followthrough run, split at spaces and line breaks.
    default: ""
  gate-options:
    description: More options for followthrough gate, split at spaces and line breaks.
    default: ""

runs:
  using: composite
  steps:
    - uses: astral-sh/setup-uv@v7
    - name: Set up the sandbox
      # These machines are thrown away after the job. On any other, followthrough says what to change.
      if: ${{ runner.os == 'Linux' && runner.environment == 'github-hosted' }}
      shell: bash
      run: |
        # Ubuntu 24.04 forbids bubblewrap its user namespaces. Most runs need no sandbox, so a failure is a warning.
        { command -v bwrap || { sudo apt-get update -qq && sudo apt-get install -qq bubblewrap; }; } >/dev/null &&
          sudo sysctl --quiet --ignore --write kernel.apparmor_restrict_unprivileged_userns=0 ||
          echo "::warning::bubblewrap could not be set up, so sandbox scenarios may not play."
    - name: Name this use of the action
      id: use
      shell: bash
      run: |
        echo "name=$(date -u +%Y-%m-%dT%H-%M-%S)-$RANDOM$RANDOM" >> "$GITHUB_OUTPUT"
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
        LOGS: ${{ github.workspace }}/followthrough-logs/${{ steps.use.outputs.name }}
        RUN_OPTIONS: ${{ inputs.run-options }}
        SETUP: ${{ inputs.setup }}
      run: |
        read -ra options <<<"${RUN_OPTIONS//$'\n'/ }"
        "$GITHUB_ACTION_PATH/gate-agent" "$BASELINE" --host "$AGENT" ${options[@]+"${options[@]}"}
    - uses: actions/upload-artifact@v6
      if: ${{ !cancelled() }}
      with:
        name: followthrough-${{ github.job }}-${{ steps.use.outputs.name }}
        path: followthrough-logs/${{ steps.use.outputs.name }}
