"""Claude Code's stream of JSON lines."""

import json
from typing import Any

from followthrough.harness.hosts.adapters.agent.drivers.base import GRACE, Driver


class ClaudeCodeDriver(Driver):
    _has_session = False

    async def start(self) -> None:
        flag = "--resume" if self._has_session else "--session-id"
        self._reader, self._writer = await self.spawn(flag, self.launcher.env["FOLLOWTHROUGH_SESSION"])

    async def turn(self, text: str) -> str | None:
        self._has_session = True
        self._write({"type": "user", "message": {"role": "user", "content": text}})
        result: dict[str, Any] | None = None
        async for line in self._reader:
            event = json.loads(line) if line.startswith(b"{") else {}
            if event.get("type") == "result":
                result = event
                self.keep_output(f"\n{event.get('result') or event.get('errors') or ''}")
            # Sub-agents in the background add turns after a result.
            elif result and event.get("subtype") == "session_state_changed" and event["state"] == "idle":
                return "ended its turn with an error" if result.get("is_error") else None
        await self.wait_for_exit(within=1)
        raise self.dead_host("the agent ended unexpectedly")

    async def cancel(self) -> None:
        self._write({"type": "control_request", "request_id": "cancel", "request": {"subtype": "interrupt"}})

    async def stop(self) -> None:
        if self.transports:
            self._writer.close()
            await self.wait_for_exit(within=GRACE)

    def _write(self, message: dict[str, Any]) -> None:
        self._writer.write(json.dumps(message).encode() + b"\n")
