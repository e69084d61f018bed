"""The Inspect sandbox `bwrap`. One bubblewrap lasts for the sample, and its first process is the sandbox server."""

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

from followthrough.harness.worlds.sandbox.bubblewrap_options import DISKS, USER, bubblewrap_options
from followthrough.harness.worlds.sandbox.choice import require_working
from followthrough.harness.worlds.sandbox.client import (
    SERVER_COMMAND,
    SandboxError,
    request_timeout,
    result_of,
    server_input,
)
from followthrough.harness.worlds.sandbox.limits import MB, Limits

# A shell's status after SIGKILL, which Windows lacks. Inspect imports this module everywhere.
_KILLED = 137


class BackgroundProcess:
    """A program that keeps running in the sandbox, such as an agent with a shell of its own.

    When it ends, so does all that it started.
    """

    def __init__(self, control: socket.socket) -> None:
        control.setblocking(False)
        self._control = control
        self._status: int | None = None

    def poll(self) -> int | None:
        """Return its exit status as a shell gives it, or None while it runs."""
        if self._status is None:
            try:
                self._status = int(self._control.recv(16) or _KILLED)
            except BlockingIOError:
                return None
            except ConnectionResetError:
                self._status = _KILLED
            self._control.close()
        return self._status

    async def wait(self) -> int:
        while (status := self.poll()) is None:
            await anyio.sleep(0.01)
        return status

    def send_signal(self, number: int) -> None:
        with suppress(OSError):
            self._control.send(bytes([number]))

    def kill(self) -> None:
        """End the program. Safe to repeat. `wait` returns once all that it started has ended."""
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_WR)


_LONGEST_REPLY = 512 * MB
_NO_TIMEOUT = 365 * 24 * 3600
_UNLIMITED = -1
_GONE = (anyio.IncompleteRead, anyio.BrokenResourceError, anyio.ClosedResourceError)


class BubblewrapClient:
    """Runs a bubblewrap sandbox, and sends requests to the server in it.

    The sandbox starts at the first request. `limits` and `binds` can be set until then.
    """

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.binds: list[Path] = []
        self._lock = anyio.Lock(fast_acquire=True)
        self._exit = AsyncExitStack()
        self._process: Process | None = None
        self._requests = 0
        self._fd_socket: tuple[socket.socket, int] | None = None
        """Passes open files in and out of the sandbox: our end of the socket, and the descriptor of the server's."""

    async def ask(self, do: str, /, **arguments: Any) -> Any:
        async with self._lock:
            try:
                if self._process is None:
                    with anyio.CancelScope(shield=True):
                        await self._start()
                with anyio.fail_after(request_timeout(arguments)):
                    reply = await self._exchange(do, arguments)
            except _GONE:
                raise SandboxError(f"the sandbox has ended: {await self._error_output()}") from None
            except TimeoutError:
                raise SandboxError("the sandbox does not answer") from None
        return result_of(reply)

    async def launch(self, argv: Sequence[str], env: Mapping[str, str], streams: Sequence[int]) -> BackgroundProcess:
        """Start a background process with these input, output and error streams."""
        assert self._fd_socket
        # The caller decides how long it may run, and JavaScript engines reserve far more memory than they use.
        limits = asdict(replace(self.limits, seconds=_NO_TIMEOUT, memory_bytes=_UNLIMITED))
        ours, theirs = socket.socketpair()
        with theirs, anyio.CancelScope(shield=True):
            self._exit.callback(ours.close)
            socket.send_fds(self._fd_socket[0], [b"."], [*streams, theirs.fileno()])
            await self.ask("launch", fd_socket=self._fd_socket[1], argv=list(argv), env=dict(env), limits=limits)
        return BackgroundProcess(ours)

    async def listen(self, port: int) -> socket.socket:
        """Return a socket that listens on this port inside the sandbox."""
        assert self._fd_socket
        with anyio.CancelScope(shield=True):
            await self.ask("listen", fd_socket=self._fd_socket[1], port=port)
        listener = socket.socket(fileno=socket.recv_fds(self._fd_socket[0], 1, 1)[1][0])
        listener.set_inheritable(False)
        return self._exit.enter_context(listener)

    async def close(self) -> None:
        with anyio.CancelScope(shield=True):
            await self._exit.aclose()

    async def _start(self) -> None:
        if not (program := shutil.which("bwrap")):
            raise SandboxError("bwrap is not on the PATH")
        ours, theirs = socket.socketpair()
        fd_socket, their_fd_socket = socket.socketpair(type=socket.SOCK_DGRAM)
        self._fd_socket = self._exit.enter_context(fd_socket), their_fd_socket.fileno()
        with theirs, their_fd_socket, bubblewrap_options(self.limits.disk_bytes, self.binds) as (options, descriptors):
            self._channel = await UNIXSocketStream.from_socket(ours)
            self._replies = BufferedByteReceiveStream(self._channel)
            self._exit.push_async_callback(self._end)
            self._process = await anyio.open_process(
                [program, *options, *SERVER_COMMAND],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env={},
                pass_fds=[*descriptors, their_fd_socket.fileno()],
                start_new_session=True,
            )
        await self._channel.send(server_input("serve", disks=DISKS, user=USER))
        await self._replies.receive_until(b"\n", _LONGEST_REPLY)

    async def _end(self) -> None:
        """Hang up. The server then exits, and the kernel ends every process in the sandbox."""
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

    async def _error_output(self) -> str:
        assert self._process and self._process.stderr
        with anyio.move_on_after(5), suppress(anyio.EndOfStream, *_GONE):
            return (await self._process.stderr.receive()).decode(errors="replace").strip()[-500:]
        return "it was closed or killed"


@sandboxenv(name="bwrap")
class BubblewrapEnvironment(SandboxEnvironment):
    """Offers a bubblewrap sandbox through Inspect's interface."""

    def __init__(self) -> None:
        super().__init__()
        self.client = BubblewrapClient(Limits())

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
            await environment.as_type(cls).client.close()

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
        limits = replace(self.client.limits, seconds=timeout or _NO_TIMEOUT, output_bytes=most, shown_bytes=most)
        try:
            done = await self.client.ask(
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
        await self.client.ask("write", path=file, confined=False, data=_encoded(contents))

    @overload
    async def read_file(self, file: str, text: Literal[True] = True, *, user: str | None = None) -> str: ...

    @overload
    async def read_file(self, file: str, text: Literal[False], *, user: str | None = None) -> bytes: ...

    async def read_file(self, file: str, text: bool = True, *, user: str | None = None) -> str | bytes:
        _refuse_other(user)
        most = SandboxEnvironmentLimits.MAX_READ_FILE_SIZE
        try:
            data = base64.b64decode(await self.client.ask("read", path=file, confined=False, most_bytes=most))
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
