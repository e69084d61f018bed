"""One session key on an instance: sending messages, and knowing when OpenClaw has really finished with them."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from uuid import uuid4

import anyio

from followthrough.harness.hosts.adapters.openclaw.connection import PATIENCE
from followthrough.harness.hosts.adapters.openclaw.instance import OpenClawInstance
from followthrough.harness.hosts.gateway.request import Json

_POLL_SECONDS = 0.1
_END_STATES = ("final", "error", "aborted")


class ChatSession:
    """One conversation on a running OpenClaw."""

    def __init__(self, instance: OpenClawInstance) -> None:
        self.runs_ended = 0
        self._instance = instance
        self._key = f"agent:main:{uuid4().hex[:12]}"
        self._ends: dict[str, Json] = {}
        self._requests_in_flight: set[object] = set()
        self._activity = asyncio.Event()
        self._quiet_since = anyio.current_time()

    async def create(self) -> None:
        """Create the session. Otherwise some versions lose a goal that is set in its first message."""
        await self._instance.call("sessions.create", key=self._key)

    async def delete(self) -> None:
        await self._instance.call("sessions.delete", key=self._key)

    async def info(self) -> Json:
        history = await self._instance.call("chat.history", sessionKey=self._key, limit=1)
        info: Json = history["sessionInfo"]
        return info

    async def send(self, text: str) -> Json:
        """Send a message, and return the event that ends its run. That can come before the session is free."""
        self._note_activity()
        # Some versions take a text that is sent twice in quick succession for a double click, and drop it.
        while (sent := await self._submit(text)).get("status") == "in_flight":
            await self._pause()
        if "runId" not in sent:
            return sent
        while sent["runId"] not in self._ends:
            self._activity.clear()
            with anyio.move_on_after(1):
                await self._activity.wait()
            self._check_patience()
        return self._ends[sent["runId"]]

    async def abort(self) -> None:
        await self._instance.call("chat.abort", sessionKey=self._key)

    async def until(self, reached: Callable[[Json], bool]) -> Json:
        """Return the session's state once it satisfies `reached`."""
        self._note_activity()
        while self._requests_in_flight or not reached(info := await self.info()):
            await self._pause()
        return info

    @contextmanager
    def request_in_flight(self) -> Iterator[None]:
        """Mark the time in which OpenClaw awaits the model, and is not to be taken for hung."""
        self._requests_in_flight.add(request := object())
        try:
            yield
        finally:
            self._requests_in_flight.discard(request)
            self._note_activity()

    def give_up_requests(self) -> None:
        self._requests_in_flight.clear()

    def on_event(self, event: Json) -> None:
        if event.get("sessionKey") == self._key and event.get("state") in _END_STATES:
            self.runs_ended += event["runId"] not in self._ends
            self._ends[event["runId"]] = event
            self._note_activity()

    async def _submit(self, text: str) -> Json:
        return await self._instance.call("chat.send", sessionKey=self._key, message=text, idempotencyKey=str(uuid4()))

    def _note_activity(self) -> None:
        self._quiet_since = anyio.current_time()
        self._activity.set()

    async def _pause(self) -> None:
        self._check_patience()
        await anyio.sleep(_POLL_SECONDS)

    def _check_patience(self) -> None:
        if not self._requests_in_flight and anyio.current_time() - self._quiet_since > PATIENCE:
            raise self._instance.dead_host_error(f"OpenClaw did nothing for {PATIENCE} s")


def is_free(info: Json) -> bool:
    """Whether no run is active. A message that is sent during one is queued, and runs out of order."""
    return not info.get("hasActiveRun")


def is_stored_as_running(info: Json) -> bool:
    """Whether OpenClaw has saved the session as running. After a restart, that tells it of a cut turn."""
    return info.get("status") == "running"


def is_at_rest(info: Json) -> bool:
    return is_free(info) and not is_stored_as_running(info)
