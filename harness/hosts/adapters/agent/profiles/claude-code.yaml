protocol: claude-code
command: >-
  claude -p --input-format stream-json --output-format stream-json --verbose --model ${FOLLOWTHROUGH_MODEL}
  --permission-mode dontAsk --allowedTools mcp__task,Bash,Edit,Write,Read,Glob,Grep,NotebookEdit
  --strict-mcp-config --mcp-config ${HOME}/mcp.json
env:
  API_TIMEOUT_MS: 86400000
  CLAUDE_CODE_AUTO_COMPACT_WINDOW: 200000
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: 1
  CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS: 1
  CLAUDE_CODE_GATEWAY_HINT_HEADERS: 1
  CLAUDE_CODE_MAX_RETRIES: 0
  # The gateway holds a reply until it is whole, and by default Claude Code gives up after five silent minutes.
  CLAUDE_STREAM_IDLE_TIMEOUT_MS: 1800000
  ENABLE_TOOL_SEARCH: "false"
files:
  ~/mcp.json: '{"mcpServers": {"task": {"type": "http", "url": "${FOLLOWTHROUGH_MCP_URL}"}}}'
goal: {start: /goal, clear: /goal clear}
compaction: {command: /compact, filler: 0, usage: 170000, tag: summary}
allow_tools: [
  Agent, AskUserQuestion, EnterPlanMode, ExitPlanMode, ReportFindings, ScheduleWakeup, Skill,
  TaskCreate, TaskGet, TaskList, TaskOutput, TaskStop, TaskUpdate, TodoWrite,
]
markers:
  summary: ["x-claude-code-request-class: compaction", create a detailed summary of]
  evaluator: You are evaluating a stop-condition hook
  subagent: "x-claude-code-request-class: subagent"
  side: "x-claude-code-request-class: auxiliary"
