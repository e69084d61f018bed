"""Start an agent's program: on this machine with a scratch home, or inside a scenario's sandbox."""

import os
import shlex
import sys
from base64 import b64encode
from collections.abc import Collection, Mapping
from pathlib import Path
from string import Template

from followthrough.harness.hosts.adapters.agent.program import AgentProgram
from followthrough.harness.hosts.process.child import HostProcess, SandboxedProcess, ScratchHome
from followthrough.harness.session.real_hosts import Confinement
from followthrough.harness.trace.unscored import Unscorable

# Files are written in pieces, since a command's length is limited.
_CHUNK_BYTES = 48_000


class Launcher:
    """Sets up an agent's home and starts its program, on this machine."""

    python = sys.executable

    def __init__(self, program: AgentProgram, scratch: ScratchHome) -> None:
        self.scratch = scratch
        self.home, self.work, self.bin = str(scratch.home), str(scratch.work), str(scratch.bin)
        self.program = program

    async def prepare(self, given: Mapping[str, str]) -> None:
        """Write the profile's files, and work out the command and the environment.

        In all three, ${NAME} is replaced by that variable of `given`.
        """
        program, known = self.program, {"HOME": self.home, **given}

        def filled(text: str) -> str:
            return Template(text.replace("$$", "$$$$")).safe_substitute(known)

        files = {name: filled(content) for name, content in program.profile.files.items()}
        executable = [name for name, file in program.copies.items() if file.is_executable]
        await self.write_files(files | {name: file.text for name, file in program.copies.items()}, executable)
        self.env = {**given, **{name: filled(text) for name, text in program.environment.items()}}
        self.env["PATH"] = f"{self.bin}{os.pathsep}{self.env.get('PATH', os.defpath)}"
        self.argv = [filled(word) for word in program.words]

    async def write_files(self, files: Mapping[str, str], executable: Collection[str] = ()) -> None:
        for name, content in files.items():
            path = Path(self.home, name[2:]) if name.startswith("~/") else Path(self.work, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content, encoding="utf-8")
            if name in executable:
                path.chmod(0o755)
        for program in self.program.on_path:
            self.scratch.allow(program)

    async def start(self, *arguments: str) -> HostProcess | SandboxedProcess:
        return HostProcess([*self.argv, *arguments], self.scratch, self.env, piped=True)


class SandboxLauncher(Launcher):
    """Sets up an agent's home and starts its program, inside the scenario's sandbox."""

    def __init__(self, program: AgentProgram, scratch: ScratchHome, confinement: Confinement) -> None:
        super().__init__(program, scratch)
        self._confinement = confinement

    async def prepare(self, given: Mapping[str, str]) -> None:
        self.home, self.work, self.python = (await self._run('echo "$HOME"; pwd; command -v python3')).splitlines()
        self.bin = f"{self.home}/.bin"
        await super().prepare(given)

    async def write_files(self, files: Mapping[str, str], executable: Collection[str] = ()) -> None:
        in_folder = {name: text for name, text in files.items() if not name.startswith("~/")}
        await self._confinement.place(in_folder, [name for name in executable if name in in_folder])
        for name in (name for name in files if name.startswith("~/")):
            path, data = Path(self.home, name[2:]), files[name].encode()
            await self._run(f"mkdir -p {shlex.quote(str(path.parent))} && : > {shlex.quote(str(path))}")
            for start in range(0, len(data), _CHUNK_BYTES):
                chunk = b64encode(data[start : start + _CHUNK_BYTES]).decode()
                await self._run(f"echo {chunk} | base64 -d >> {shlex.quote(str(path))}")
            if name in executable:
                await self._run(f"chmod +x {shlex.quote(str(path))}")
        if programs := self.program.on_path:
            await self._run(f"mkdir {self.bin} && ln -s {shlex.join(map(str, programs))} {self.bin}")

    async def _run(self, command: str) -> str:
        if not (outcome := await self._confinement.folder.run(command)).ok:
            raise Unscorable("sandbox_failed", f"the agent could not be set up: {outcome.error or outcome.output}")
        return outcome.output

    async def start(self, *arguments: str) -> SandboxedProcess:
        return await SandboxedProcess.start([*self.argv, *arguments], self._confinement.folder, self.env)
