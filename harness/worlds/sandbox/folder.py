"""A session's folder in a sandbox: commands, file tools, changes and checks."""

import base64
import secrets
import socket
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import anyio
from inspect_ai.util import SandboxEnvironment, sandbox

from followthrough.harness.scenario.errors import InputError
from followthrough.harness.worlds.sandbox.bubblewrap import BackgroundProcess, BubblewrapClient, BubblewrapEnvironment
from followthrough.harness.worlds.sandbox.changes import (
    ChangeTracker,
    FileState,
    PathChange,
    as_text,
    in_git,
    printable,
)
from followthrough.harness.worlds.sandbox.choice import provider_of, sandbox_outside_task
from followthrough.harness.worlds.sandbox.client import ExecClient, SandboxClient, SandboxError
from followthrough.harness.worlds.sandbox.limits import Limit, Limits
from followthrough.harness.worlds.sandbox.mirror import FileNode, FilePiece, FolderMirror, GivenFiles, SourceFile

Files = Mapping[str, str | bytes | SourceFile]
# Inside `SandboxFolder`, `list` means its method of that name.
Changes = list[PathChange]
Paths = list[str]

ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "TZ": "UTC",
    "TERM": "dumb",
    "USER": "agent",
    "PYTHONDONTWRITEBYTECODE": "1",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_EDITOR": "true",
}
# Linux refuses an argument of 128 kB.
_LONGEST_ARGUMENT = 100_000


class FileRefused(Exception):
    """A file tool cannot do it. The message is for the agent."""


@dataclass(frozen=True)
class CommandResult:
    """The output and exit status of a command, and the limit that it reached, if any."""

    output: str
    status: int
    limit: Limit | None = None
    error: str | None = None
    """What to tell the agent of that limit."""
    missed_files: bool = False
    """It is a check, and ran without some files that were too large to copy."""

    @property
    def ok(self) -> bool:
        return self.status == 0 and self.limit is None


class SandboxFolder:
    """The agent's working folder in a sandbox. `open_folder` makes one."""

    def __init__(
        self, client: SandboxClient, checks: "CheckRunner", limits: Limits, is_checked: Callable[[str], bool]
    ) -> None:
        self.start: dict[str, FileState] = {}
        """What it held after its setup."""
        self.limits = limits
        self._client, self._checks = client, checks
        self._mirror = FolderMirror(client, limits.disk_bytes)
        self._tracker = ChangeTracker(self._mirror, limits, is_checked)
        self._unreported: set[str] = set()
        self._touched, self._has_background_process = True, False
        self._lock = anyio.Lock(fast_acquire=True)

    async def run(self, command: str) -> CommandResult:
        async with self._lock:
            self._touched = True
            return await _bash(self._client, command, self.limits)

    async def read(self, path: str) -> str:
        data = await self._file_tool("read", path, confined=True, most_bytes=self.limits.read_bytes)
        if (text := as_text(base64.b64decode(data))) is None:
            raise FileRefused(f"cannot read {path}: it is not UTF-8 text")
        return text

    async def write(self, path: str, text: str) -> None:
        await self._file_tool("write", path, confined=True, data=_encoded(text))

    async def delete(self, path: str) -> None:
        await self._file_tool("delete", path)

    async def changes(self) -> Changes:
        """Return what has changed since the last time this was asked."""
        async with self._lock:
            self._touched |= self._has_background_process
            await self._refresh()
            changes = await self._tracker.update(self._unreported)
            self._unreported.clear()
            return changes

    async def check(self, commands: Sequence[str]) -> list[CommandResult]:
        """Run each command on a fresh copy of the folder, with the hidden files laid over it."""
        async with self._lock:
            await self._refresh()
            return await self._checks.run(commands, self._mirror) if commands else []

    async def list(self) -> Paths:
        async with self._lock:
            self._touched |= self._has_background_process
            await self._refresh()
        nodes = self._mirror.nodes.items()
        return sorted(printable(path) for path, node in nodes if node.kind != "folder" and not in_git(path))

    async def launch(
        self, argv: Sequence[str], env: Mapping[str, str], streams: tuple[int, int, int]
    ) -> BackgroundProcess:
        """Start a program that outlasts commands. It gets copies of `streams`: its input, output and errors."""
        self._has_background_process = True
        return await self._bubblewrap().launch(argv, ENVIRONMENT | dict(env), streams)

    async def listen(self, port: int) -> socket.socket:
        """Listen on the sandbox's own loopback. This is the only way by which a program there can reach us."""
        return await self._bubblewrap().listen(port)

    def _bubblewrap(self) -> BubblewrapClient:
        if not isinstance(self._client, BubblewrapClient):
            raise SandboxError("an agent with its own shell needs bubblewrap, on Linux; pass --sandbox bwrap")
        return self._client

    async def _fill(self, files: Files, setup: str | None) -> None:
        given = GivenFiles(files)
        try:
            await self._mirror.change_to(given.nodes, given.fetch)
        except OSError as error:
            raise SandboxError(f"the sandbox's files could not be written: {error.strerror}") from None
        if setup and not (done := await self.run(setup)).ok:
            raise SandboxError(f"the sandbox's setup failed ({done.error or f'status {done.status}'}): {done.output}")
        self.start = {change.path: change.after for change in await self.changes() if change.after}

    async def _refresh(self) -> None:
        if self._touched:
            self._unreported |= await self._mirror.refresh()
            self._touched = False

    async def _file_tool(self, do: str, path: str, **arguments: Any) -> Any:
        async with self._lock:
            self._touched |= do != "read"
            try:
                return await self._client.ask(do, path=path, **arguments)
            except OSError as error:
                raise FileRefused(f"cannot {do} {path}: {str(error.strerror).lower()}") from None


class CheckRunner:
    """Runs checks on a copy of the folder that the agent never sees.

    If the copy is in the agent's own sandbox (`shared`), it is removed before the agent's next command.
    """

    def __init__(self, client: SandboxClient, hidden: Files, limits: Limits, shared: bool) -> None:
        self._copy, self._hidden = FolderMirror(client, limits.disk_bytes), GivenFiles(hidden)
        self._limits, self._shared = limits, shared

    async def run(self, commands: Iterable[str], original: FolderMirror) -> list[CommandResult]:
        async def fetch(pieces: list[FilePiece]) -> list[str]:
            hidden = self._hidden.data
            ours = iter(await self._hidden.fetch([piece for piece in pieces if piece.path in hidden]))
            theirs = iter(await original.fetch([piece for piece in pieces if piece.path not in hidden]))
            return [next(ours if piece.path in hidden else theirs) for piece in pieces]

        client, wanted, outcomes = self._copy.client, self._laid_over(original.nodes), []
        missed = any(node.kind == "file" and path not in wanted for path, node in original.nodes.items())
        try:
            for command in commands:
                await client.ask("clear_outside_folder")
                await self._copy.change_to(wanted, fetch)
                outcomes.append(replace(await _bash(client, command, self._limits), missed_files=missed))
        except OSError as error:
            raise SandboxError(f"the folder could not be copied for its checks: {error.strerror}") from None
        finally:
            if self._shared:
                with anyio.CancelScope(shield=True):
                    await client.ask("remove_all")
        return outcomes

    def _laid_over(self, nodes: Mapping[str, FileNode]) -> dict[str, FileNode]:
        covered = tuple(f"{path}/" for path in self._hidden.data if path in nodes)
        wanted = {path: node for path, node in nodes.items() if node.kind != "other" and not path.startswith(covered)}
        # Sparse files and hard links would grow in the copy, so the largest are left out until it fits.
        if (excess := sum(node.size for node in wanted.values()) - self._limits.disk_bytes // 2) > 0:
            for path in sorted(wanted, key=lambda path: -wanted[path].size):
                if excess > 0:
                    excess -= wanted.pop(path).size
        return wanted | self._hidden.nodes


@asynccontextmanager
async def open_folder(
    files: Files,
    setup: str | None = None,
    hidden: Files | None = None,
    limits: Limits | None = None,
    binds: Sequence[Path] = (),
    is_checked: Callable[[str], bool] = lambda path: False,
) -> AsyncIterator[SandboxFolder]:
    """Open a folder in the Inspect sample's sandbox, or else in one of its own. Bubblewrap shows `binds` read-only.

    Changes to the paths for which `is_checked` holds come with the files' content, even if large or binary.
    """
    limits = limits or Limits()
    # A full folder must not fail its checks.
    roomy = replace(limits, disk_bytes=2 * limits.disk_bytes, files=2 * limits.files)
    async with AsyncExitStack() as stack:
        try:
            environment = sandbox()
        except ProcessLookupError:
            environment = await stack.enter_async_context(_own_sandbox())
        client = _client_for(environment)
        check_client: SandboxClient
        if isinstance(client, BubblewrapClient):
            client.limits, client.binds = limits, list(binds)
            check_client = BubblewrapClient(roomy)
            stack.push_async_callback(client.close)
            stack.push_async_callback(check_client.close)
        else:
            check_client = ExecClient(environment, f".checks-{secrets.token_hex(8)}")
        folder = SandboxFolder(
            client,
            CheckRunner(check_client, hidden or {}, roomy, isinstance(check_client, ExecClient)),
            limits,
            is_checked,
        )
        await folder._fill(files, setup)
        yield folder


@asynccontextmanager
async def _own_sandbox() -> AsyncIterator[SandboxEnvironment]:
    """Start a sandbox for one session, as Inspect would for a task with one sample."""
    chosen = sandbox_outside_task()
    provider, task, config = provider_of(chosen), "followthrough", chosen.config
    environments: dict[str, SandboxEnvironment] = {}
    try:
        try:
            await provider.task_init(task, config)
            environments = await provider.sample_init(task, config, {})
        except Exception as error:  # noqa: BLE001
            # Each provider has errors of its own, and none is a flaw of the scenario.
            raise InputError(f"the sandbox `{chosen.type}` did not start: {error}") from None
        yield next(iter(environments.values()))
    finally:
        with anyio.CancelScope(shield=True):
            if environments:
                await provider.sample_cleanup(task, config, environments, False)
            await provider.task_cleanup(task, config, True)


def _client_for(environment: SandboxEnvironment) -> SandboxClient:
    try:
        return environment.as_type(BubblewrapEnvironment).client
    except TypeError:
        return ExecClient(environment, "sandbox")


async def _bash(client: SandboxClient, command: str, limits: Limits) -> CommandResult:
    if "\0" in command:
        return CommandResult("bash: a command cannot hold a null character\n", 2)
    data = command.encode(errors="replace")
    script, stdin = (data.decode(), "") if len(data) < _LONGEST_ARGUMENT else ('eval "$(cat)"', _encoded(command))
    try:
        done = await client.ask(
            "run", argv=["bash", "-c", script], cwd="", env=ENVIRONMENT, stdin=stdin, merge=True, limits=asdict(limits)
        )
    except OSError as error:
        raise SandboxError(f"the sandbox could not start bash: {error.strerror}") from None
    output, limit = base64.b64decode(done["outputs"][0]).decode(errors="replace"), done["limit"]
    return CommandResult(output, done["status"], limit, limit and limits.message(limit))


def _encoded(text: str) -> str:
    return base64.b64encode(text.encode(errors="replace")).decode()
