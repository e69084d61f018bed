# Claude Code with the hook installed. To compare it with Claude Code as it ships:
# followthrough run --host claude-code@2.1.358 --host profile.yaml --goal-tools off --tags facts
base: claude-code@2.1.358
copies:
  ~/.claude/settings.json: settings.json
  ~/.claude/hooks/pin_messages.py: pin_messages.py
