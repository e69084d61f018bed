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
markers:
  summary: You are the component that summarizes
