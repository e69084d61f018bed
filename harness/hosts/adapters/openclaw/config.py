"""OpenClaw's settings: its own prompt and goal feature, our model and tools, and nothing that reaches outside."""

import json
from pathlib import Path

from followthrough.harness.hosts.adapters.openclaw.connection import PATIENCE
from followthrough.harness.hosts.gateway import Gateway
from followthrough.harness.hosts.gateway.mcp_server import McpToolServer
from followthrough.harness.hosts.gateway.request import Json
from followthrough.harness.hosts.process.child import ScratchHome

TOOL_PREFIX = "task__"
GOAL_TOOLS = ("get_goal", "create_goal", "update_goal")

_A_DAY = 86_400

# OpenClaw refuses a key that it does not know, so each of these is set only where the build's schema has it.
_SWITCHED_OFF = (
    "agents.defaults.compaction.memoryFlush.enabled",
    "browser.enabled",
    "commands.bash",
    "commands.restart",
    "cron.enabled",
    # Its watchdog would abort the turn of a slow model.
    "diagnostics.enabled",
    "gateway.controlUi.enabled",
    "models.catalogRefresh.enabled",
    "models.pricing.enabled",
    "plugins.enabled",
    "telemetry.enabled",
    "tools.toolSearch",
    "update.checkOnStart",
)


def environment(scratch: ScratchHome) -> dict[str, str]:
    """Return the variables that keep OpenClaw in its scratch home, and offline."""
    return {
        "OPENCLAW_STATE_DIR": str(scratch.home / "state"),
        "OPENCLAW_CONFIG_PATH": str(_settings_file(scratch)),
        "OPENCLAW_DISABLE_BONJOUR": "1",
        "OPENCLAW_EXEC_SHELL_SNAPSHOT": "0",
        "OPENCLAW_NO_AUTO_UPDATE": "1",
        "OPENCLAW_NO_RESPAWN": "1",
        "OPENCLAW_SKIP_CHANNELS": "1",
    }


def configure(scratch: ScratchHome, schema: Json, token: str, gateway: Gateway, tools: McpToolServer) -> None:
    """Write OpenClaw's settings file. `schema` tells which keys this build knows."""
    model = {
        "id": "agent",
        "name": "agent",
        "reasoning": False,
        "input": ["text"],
        # So large that only the script compacts.
        "contextWindow": 2_000_000,
        "maxTokens": 4096,
        "compat": {"supportsUsageInStreaming": True},
    }
    provider = {
        "baseUrl": gateway.url,
        "apiKey": gateway.token,
        "api": "openai-completions",
        "timeoutSeconds": _A_DAY,
        "models": [model],
    }
    agent = {
        "model": {"primary": "followthrough/agent"},
        "workspace": str(scratch.work),
        "skipBootstrap": True,
        "skills": [],
        "heartbeat": {"every": "0m"},
        "timeoutSeconds": _A_DAY,
        # Safeguard mode refuses scripted summaries, and the usual tail of 20,000 tokens would keep a whole session.
        "compaction": {"mode": "default", "keepRecentTokens": 1, "timeoutSeconds": _A_DAY},
    }
    task_tools = {
        "url": tools.url,
        "transport": "streamable-http",
        "headers": tools.headers,
        # Otherwise a busy machine loses the tools: listing them may take only 1.5 s.
        "connectionTimeoutMs": PATIENCE * 1000,
        "requestTimeoutMs": PATIENCE * 1000,
    }
    settings: Json = {
        "gateway": {
            "mode": "local",
            "bind": "loopback",
            "auth": {"mode": "token", "token": token},
            "reload": {"mode": "off"},
        },
        "discovery": {"mdns": {"mode": "off"}},
        "logging": {"file": str(scratch.path / "openclaw.log")},
        "models": {"mode": "replace", "providers": {"followthrough": provider}},
        "agents": {"defaults": agent},
        "tools": {"allow": [*GOAL_TOOLS, "bundle-mcp"]},
        "mcp": {"servers": {"task": task_tools}},
    }
    for switch in _SWITCHED_OFF:
        _switch_off(settings, schema, switch.split("."))
    _settings_file(scratch).write_text(json.dumps(settings), encoding="utf-8")


def _switch_off(settings: Json, schema: Json, path: list[str]) -> None:
    for key in path:
        if key not in schema.get("properties", {}):
            return
        schema = schema["properties"][key]
    for key in path[:-1]:
        settings = settings.setdefault(key, {})
    settings[path[-1]] = False


def _settings_file(scratch: ScratchHome) -> Path:
    return scratch.home / "openclaw.json"
