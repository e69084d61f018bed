"""An operator's WebSocket connection to a running OpenClaw."""

import asyncio
import base64
import hashlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from uuid import uuid4

import aiohttp
import anyio
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from followthrough.harness.hosts.gateway.request import Json
from followthrough.harness.hosts.process.child import HostProcess
from followthrough.harness.trace.unscored import Unscorable

PATIENCE = 180
"""Seconds that OpenClaw may stay silent while it waits for nothing of ours. It loads much of its code on first use."""

_START_PATIENCE = 600
_PROTOCOL = 4
_SCOPES = ("operator.admin", "operator.read", "operator.write")


class OperatorConnection:
    """Sends requests to OpenClaw, and passes its events to `on_event`."""

    def __init__(
        self, child: HostProcess, on_event: Callable[[str, Json], None], fail: Callable[[Exception], None]
    ) -> None:
        self._child, self._on_event, self._fail = child, on_event, fail
        self._http = aiohttp.ClientSession()
        self._waiting: dict[str, asyncio.Future[Json]] = {}
        self._reading: asyncio.Task[None] | None = None

    async def open(self, port: int, token: str) -> None:
        """Connect, and return once OpenClaw is ready."""
        with anyio.move_on_after(_START_PATIENCE):
            while self._child.alive:
                with suppress(aiohttp.ClientError, aiohttp.WSMessageTypeError, ConnectionError):
                    if await self._greet(port, token):
                        self._reading = asyncio.create_task(self._read())
                        return
                await anyio.sleep(0.25)
        raise self._child.dead_host_error("OpenClaw did not start")

    async def close(self) -> None:
        if self._reading:
            self._reading.cancel()
        await self._http.close()

    async def call(self, method: str, **params: Any) -> Json:
        name = uuid4().hex
        answer = self._waiting[name] = asyncio.get_running_loop().create_future()
        try:
            with anyio.fail_after(PATIENCE):
                await self._socket.send_json({"type": "req", "id": name, "method": method, "params": params})
                frame = await answer
        except (TimeoutError, ConnectionError):
            raise self._child.dead_host_error(f"OpenClaw did not answer {method}") from None
        finally:
            del self._waiting[name]
        return _payload(method, frame)

    async def _greet(self, port: int, token: str) -> bool:
        self._socket = await self._http.ws_connect(f"ws://127.0.0.1:{port}", max_msg_size=0)
        challenge = (await self._socket.receive_json())["payload"]
        await self._socket.send_json(
            {"type": "req", "id": "0", "method": "connect", "params": _connect_parameters(challenge, token)}
        )
        while (frame := await self._socket.receive_json())["type"] != "res":
            pass
        if not frame["ok"] and frame["error"].get("code") == "UNAVAILABLE":
            await self._socket.close()
            return False
        _payload("connect", frame)
        return True

    async def _read(self) -> None:
        async for message in self._socket:
            if message.type != aiohttp.WSMsgType.TEXT:
                continue
            frame = message.json()
            if frame["type"] == "event":
                self._on_event(frame["event"], frame.get("payload") or {})
            elif (answer := self._waiting.get(frame.get("id"))) and not answer.done():
                answer.set_result(frame)
        for answer in self._waiting.values():
            if not answer.done():
                answer.set_exception(ConnectionError())
        self._fail(self._child.dead_host_error("OpenClaw ended unexpectedly"))


def _connect_parameters(challenge: Json, token: str) -> Json:
    """The parameters of `connect`. Only a device that signs the challenge gets an operator's rights."""
    key = Ed25519PrivateKey.generate()
    public = key.public_key().public_bytes_raw()
    device = hashlib.sha256(public).hexdigest()
    signed = f"v3|{device}|cli|cli|operator|{','.join(_SCOPES)}|{challenge['ts']}|{token}|{challenge['nonce']}|linux|"
    return {
        "minProtocol": _PROTOCOL,
        "maxProtocol": _PROTOCOL,
        "client": {"id": "cli", "mode": "cli", "version": "1", "platform": "linux"},
        "role": "operator",
        "scopes": _SCOPES,
        "auth": {"token": token},
        "device": {
            "id": device,
            "publicKey": _base64url(public),
            "signature": _base64url(key.sign(signed.encode())),
            "signedAt": challenge["ts"],
            "nonce": challenge["nonce"],
        },
    }


def _base64url(raw: bytes) -> str:
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


def _payload(method: str, frame: Json) -> Json:
    if not frame["ok"]:
        error = frame["error"]
        busy = error.get("code") == "UNAVAILABLE"
        raise Unscorable("dead_host" if busy else "unsupported", f"OpenClaw refused {method}: {error.get('message')}")
    return frame.get("payload") or {}
