"""The Inspect sandbox `bwrap`. One bubblewrap lasts for the sample, and its first process is the keeper."""

import base64
import errno
import json
import shutil
import socket
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Literal, overload

import anyio
from anyio.abc import Process, UNIXSocketStream
from anyio.streams.buffered import BufferedByteReceiveStream
from inspect_ai.util import (
    ExecResult,
    OutputLimitExceededError,
    SandboxEnvironment,
    SandboxEnvironmentConfigType,
    SandboxEnvironmentLimits,
    SandboxEnvironmentSpec,
    SandboxTimeoutError,
    SandboxUserUnsupportedError,
    sandboxenv,
)

from followthrough.harness.worlds.sandbox.choice import require_working
from followthrough.harness.worlds.sandbox.confinement import DISKS, USER, confinement
from followthrough.harness.worlds.sandbox.keeper import KEEPER_COMMAND, SandboxError, keeper_input, patience, result_of
from followthrough.harness.worlds.sandbox.limits import MB, Limits
from followthrough.harness.worlds.sandbox.resident import Resident

_LONGEST_REPLY = 512 * MB
_NO_TIMEOUT = 365 * 24 * 3600
_UNLIMITED = -1
_GONE = (anyio.IncompleteRead, anyio.BrokenResourceError, anyio.ClosedResourceError)


class Bubblewrap:
    """It starts at the first request. `limits` and `binds` can be set until then."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.binds: list[Path] = []
        self._lock = anyio.Lock(fast_acquire=True)
        self._exit = AsyncExitStack()
        self._process: Process | None = None
        self._requests = 0
        self._hatch: tuple[socket.socket, int] | None = None
        """Open files pass through it: our end, and the number of the keeper's."""

    async def ask(self, do: str, /, **arguments: Any) -> Any:
        async with self._lock:
            try:
                if self._process is None:
                    with anyio.CancelScope(shield=True):
                        await self._start()
                with anyio.fail_after(patience(arguments)):
                    reply = await self._exchange(do, arguments)
            except _GONE:
                raise SandboxError(f"the sandbox has ended: {await self._last_words()}") from None
            except TimeoutError:
                raise SandboxError("the sandbox does not answer") from None
        return result_of(reply)

    async def launch(self, argv: Sequence[str], env: Mapping[str, str], streams: Sequence[int]) -> Resident:
        assert self._hatch
        # Its owner times it. JavaScript engines reserve far more memory than they use.
        limits = asdict(replace(self.limits, seconds=_NO_TIMEOUT, memory_bytes=_UNLIMITED))
        ours, theirs = socket.socketpair()
        with theirs, anyio.CancelScope(shield=True):
            self._exit.callback(ours.close)
            socket.send_fds(self._hatch[0], [b"."], [*streams, theirs.fileno()])
            await self.ask("launch", hatch=self._hatch[1], argv=list(argv), env=dict(env), limits=limits)
        return Resident(ours)

    async def listen(self, port: int) -> socket.socket:
        assert self._hatch
        with anyio.CancelScope(shield=True):
            await self.ask("listen", hatch=self._hatch[1], port=port)
        listener = socket.socket(fileno=socket.recv_fds(self._hatch[0], 1, 1)[1][0])
        listener.set_inheritable(False)
        return self._exit.enter_context(listener)

    async def close(self) -> None:
        with anyio.CancelScope(shield=True):
            await self._exit.aclose()

    async def _start(self) -> None:
        if not (program := shutil.which("bwrap")):
            raise SandboxError("bwrap is not on the PATH")
        ours, theirs = socket.socketpair()
        hatch, their_hatch = socket.socketpair(type=socket.SOCK_DGRAM)
        self._hatch = self._exit.enter_context(hatch), their_hatch.fileno()
        with theirs, their_hatch, confinement(self.limits.disk_bytes, self.binds) as (options, descriptors):
            self._channel = await UNIXSocketStream.from_socket(ours)
            self._replies = BufferedByteReceiveStream(self._channel)
            self._exit.push_async_callback(self._end)
            self._process = await anyio.open_process(
                [program, *options, *KEEPER_COMMAND],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env={},
                pass_fds=[*descriptors, their_hatch.fileno()],
                start_new_session=True,
            )
        await self._channel.send(keeper_input("serve", disks=DISKS, user=USER))
        await self._replies.receive_until(b"\n", _LONGEST_REPLY)

    async def _end(self) -> None:
        """The keeper exits when we hang up, and the kernel then ends every process in the sandbox."""
        await self._channel.aclose()
        if self._process:
            with anyio.move_on_after(10):
                await self._process.aclose()

    async def _exchange(self, do: str, arguments: dict[str, Any]) -> dict[str, Any]:
        await self._send(do, arguments)
        try:
            # Replies to requests that were cancelled come first.
            while True:
                reply: dict[str, Any] = json.loads(await self._replies.receive_until(b"\n", _LONGEST_REPLY))
                if reply["id"] == self._requests:
                    return reply
        except anyio.get_cancelled_exc_class():
            with suppress(*_GONE):
                await self._send("stop", {})
            raise

    async def _send(self, do: str, arguments: dict[str, Any]) -> None:
        self._requests += 1
        request = json.dumps({"id": self._requests, "do": do, "with": arguments}).encode()
        with anyio.CancelScope(shield=True):
            await self._channel.send(b"%010d%s" % (len(request), request))

    async def _last_words(self) -> str:
        assert self._process and self._process.stderr
        with anyio.move_on_after(5), suppress(anyio.EndOfStream, *_GONE):
            return (await self._process.stderr.receive()).decode(errors="replace").strip()[-500:]
        return "it was closed or killed"


@sandboxenv(name="bwrap")
class BubblewrapEnvironment(SandboxEnvironment):
    def __init__(self) -> None:
        super().__init__()
        self.keeper = Bubblewrap(Limits())

    @classmethod
    async def task_init(cls, task_name: str, config: SandboxEnvironmentConfigType | None) -> None:
        require_working(SandboxEnvironmentSpec("bwrap"))

    @classmethod
    async def sample_init(
        cls, task_name: str, config: SandboxEnvironmentConfigType | None, metadata: dict[str, str]
    ) -> dict[str, SandboxEnvironment]:
        return {"default": cls()}

    @classmethod
    async def sample_cleanup(
        cls,
        task_name: str,
        config: SandboxEnvironmentConfigType | None,
        environments: dict[str, SandboxEnvironment],
        interrupted: bool,
    ) -> None:
        for environment in environments.values():
            await environment.as_type(cls).keeper.close()

    async def exec(
        self,
        cmd: list[str],
        input: str | bytes | None = None,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
        user: str | None = None,
        timeout: int | None = None,
        timeout_retry: bool = True,
        concurrency: bool = True,
    ) -> ExecResult[str]:
        _refuse_other(user)
        most = SandboxEnvironmentLimits.MAX_EXEC_OUTPUT_SIZE
        limits = replace(self.keeper.limits, seconds=timeout or _NO_TIMEOUT, output_bytes=most, shown_bytes=most)
        try:
            done = await self.keeper.ask(
                "run", argv=cmd, cwd=cwd or "", env=env or {}, stdin=_encoded(input), merge=False, limits=asdict(limits)
            )
        except FileNotFoundError as error:
            return ExecResult(False, 127, "", f"{cmd[0]}: {error.strerror}")
        stdout, stderr = (base64.b64decode(output).decode(errors="replace") for output in done["outputs"])
        if done["limit"] == "time":
            raise SandboxTimeoutError(limits.message("time"), stdout + stderr, reason="command")
        if done["limit"] == "output":
            raise OutputLimitExceededError(SandboxEnvironmentLimits.MAX_EXEC_OUTPUT_SIZE_STR, stdout + stderr)
        stderr += limits.message(done["limit"]) if done["limit"] else ""
        return ExecResult(done["status"] == 0, done["status"], stdout, stderr)

    async def write_file(self, file: str, contents: str | bytes, *, user: str | None = None) -> None:
        _refuse_other(user)
        await self.keeper.ask("write", path=file, confined=False, data=_encoded(contents))

    @overload
    async def read_file(self, file: str, text: Literal[True] = True, *, user: str | None = None) -> str: ...

    @overload
    async def read_file(self, file: str, text: Literal[False], *, user: str | None = None) -> bytes: ...

    async def read_file(self, file: str, text: bool = True, *, user: str | None = None) -> str | bytes:
        _refuse_other(user)
        most = SandboxEnvironmentLimits.MAX_READ_FILE_SIZE
        try:
            data = base64.b64decode(await self.keeper.ask("read", path=file, confined=False, most_bytes=most))
        except OSError as error:
            if error.errno == errno.EFBIG:
                raise OutputLimitExceededError(SandboxEnvironmentLimits.MAX_READ_FILE_SIZE_STR, None) from None
            error.filename = file
            raise
        return data.decode() if text else data


def _encoded(content: str | bytes | None) -> str:
    return base64.b64encode(content.encode() if isinstance(content, str) else content or b"").decode()


def _refuse_other(user: str | None) -> None:
    if user not in (None, "agent", str(USER)):
        raise SandboxUserUnsupportedError(f"the bwrap sandbox has no user {user!r}")
