protocol: acp
command: qwen --acp
# Otherwise its first request lacks the MCP tools.
env: {QWEN_CODE_LEGACY_MCP_BLOCKING: 1}
files:
  ~/.qwen/settings.json: >-
    {"security": {"auth": {"selectedType": "openai"}}, "model": {"generationConfig": {"contextWindowSize": 200000}},
    "privacy": {"usageStatisticsEnabled": false}, "memory": {"enableManagedAutoMemory": false},
    "tools": {"approvalMode": "yolo", "toolSearch": {"enabled": false}}, "ui": {"enableFollowupSuggestions": false}}
compaction: {command: /compress, filler: 0, usage: 170000, tag: state_snapshot}
allow_tools: [
  agent, ask_user_question, enter_plan_mode, exit_plan_mode, get_goal, list_agents, loop_wakeup,
  read_mcp_resource, record_artifact, report_findings, skill, task_stop, update_goal,
]
markers:
  summary: You are the component that summarizes
