protocol: acp
command: gemini --acp --approval-mode yolo --model ${FOLLOWTHROUGH_MODEL}
env: {GEMINI_CLI_NO_RELAUNCH: "true", GEMINI_CLI_TRUST_WORKSPACE: "true"}
files:
  ~/.gemini/settings.json: >-
    {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false},
    "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}}
# Over ACP it has no command for this. It compacts at half of a window of 1,048,576 tokens.
compaction: {filler: 12000, usage: 600000, tag: state_snapshot}
allow_tools: [activate_skill, complete_task, enter_plan_mode, exit_plan_mode, invoke_agent, update_topic, write_todos]
markers:
  summary: You are a specialized system component responsible for distilling chat history
