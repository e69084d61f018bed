"""Codex's settings: its own prompt and goal feature, our model and tools, and nothing that reaches outside."""

from pathlib import Path

from followthrough.harness.hosts.gateway import Gateway
from followthrough.harness.hosts.process.child import ScratchHome

# Codex ignores the switches that a version does not know.
_SWITCHED_OFF = (
    "apps",
    "browser_use",
    "computer_use",
    "daemon_auto_start",
    "daemon_updates",
    "image_generation",
    "multi_agent",
    "plugins",
    "remote_plugin",
    "shell_snapshot",
    "shell_tool",
    "sleep_tool",
    "tool_suggest",
    "unbounded_connection_retries",
    "view_image",
)

# With a model name from its catalogue, Codex would offer our tools only inside a code-running tool.
_CONFIG = """\
model = "followthrough"
model_provider = "followthrough"
approval_policy = "never"
sandbox_mode = "read-only"
web_search = "disabled"
check_for_update_on_startup = false
cli_auth_credentials_store = "ephemeral"
include_environment_context = false
include_permissions_instructions = false
project_doc_max_bytes = 0

[model_providers.followthrough]
name = "followthrough"
base_url = "{url}"
env_key = "GATEWAY_TOKEN"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
stream_idle_timeout_ms = 86400000

[analytics]
enabled = false

[feedback]
enabled = false

[skills]
include_instructions = false

[features]
{features}
"""


def configure(scratch: ScratchHome, gateway: Gateway) -> dict[str, str]:
    """Write the settings, and return the environment that points Codex at them."""
    home: Path = scratch.home / ".codex"
    home.mkdir()
    features = "\n".join(f"{name} = false" for name in _SWITCHED_OFF)
    (home / "config.toml").write_text(_CONFIG.format(url=gateway.url, features=features), encoding="utf-8")
    return {"CODEX_HOME": str(home), "GATEWAY_TOKEN": gateway.token}
