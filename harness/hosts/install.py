"""Install published hosts from npm into a cache folder, and find installed or local builds."""

import json
import os
import re
import shutil
import subprocess
import sys
from functools import lru_cache
from pathlib import Path

from platformdirs import user_cache_path

from followthrough.harness.paths import expand_home
from followthrough.harness.scenario.errors import InputError, describe_unknown
from followthrough.harness.scratch import ScratchFolder

PACKAGES = {
    "claude-code": "@anthropic-ai/claude-code",
    "codex": "@openai/codex",
    "context-mode": "context-mode",
    "gemini-cli": "@google/gemini-cli",
    "openclaw": "openclaw",
    "opencode": "opencode-ai",
    "pi": "@earendil-works/pi-coding-agent",
    "qwen-code": "@qwen-code/qwen-code",
}
NODE_MAJOR = 24
FLAVOURS = {"context-mode": ("codex-hooks",)}
"""Other ways to run one build, named by `+FLAVOUR` after its version or path."""

# pi does not speak ACP itself.
_COMPANIONS = {"pi": ("pi-acp@0.0.34",)}
_WRITTEN_BY_NPM = {"node_modules", "package.json", "package-lock.json"}
_VERSION_OR_TAG = re.compile(r"[0-9A-Za-z][0-9A-Za-z.+-]{0,63}")
_GET_NODE = f"get it from nodejs.org, or with `conda install -c conda-forge nodejs={NODE_MAJOR}`"


def hosts_dir() -> Path:
    """Return the folder that hosts are installed in."""
    chosen = os.environ.get("FOLLOWTHROUGH_HOSTS_DIR")
    return expand_home(chosen).resolve() if chosen else user_cache_path("followthrough") / "hosts"


def package_in(prefix: Path, name: str) -> Path:
    return prefix / "node_modules" / PACKAGES[name]


def installed() -> dict[str, Path]:
    """Return each installed `NAME@VERSION`, with its package's folder."""
    return {
        prefix.name: package_in(prefix, name)
        for name in PACKAGES
        for prefix in sorted(hosts_dir().glob(f"{name}@*"), key=lambda path: _numbers(path.name))
        if (package_in(prefix, name) / "package.json").is_file()
    }


def locate_build(spec: str) -> tuple[Path, str | None]:
    """Find the build that NAME@VERSION or NAME@PATH means. Return its path, and its version if it is published."""
    name, _, where = spec.partition("@")
    if published := installed().get(spec):
        return published, where
    path = expand_home(where)
    if where and (path.exists() or re.search(r"^[.~]|[/\\]", where)):
        if not path.exists():
            raise InputError(f"host {spec!r}: there is no file or folder {path}")
        package = package_in(path, name)
        return (package if package.is_dir() else path).resolve(), None
    if name in FLAVOURS and "+" in where:
        raise InputError(f"host {spec!r}: {describe_unknown('flavour', where.rpartition('+')[2], FLAVOURS[name])}")
    problem = f"{spec} is not installed" if re.match(r"\d+\.\d+\.\d+", where) else f"{spec!r} needs an exact version"
    present = ", ".join(label for label in installed() if label.startswith(f"{name}@"))
    raise InputError(
        f"host {problem}; run `followthrough hosts install {name}@{where or 'VERSION'}`"
        + (f" (installed: {present})" if present else "")
    )


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", text)]


def refuse_on_windows(host: str) -> None:
    if sys.platform == "win32":
        raise InputError(f"{host} is driven on Linux and macOS only; on Windows use WSL")


def find_node() -> Path:
    """Return the path of Node, or raise `InputError` if it is missing or too old."""
    found = shutil.which("node")
    if not found:
        raise InputError(f"packaged agents need Node {NODE_MAJOR}, and there is no `node` on the PATH; {_GET_NODE}")
    return _checked_node(found)


@lru_cache
def _checked_node(node: str) -> Path:
    # Version managers put a shim on the PATH, which would not work under a scratch HOME.
    script = "process.version + ' ' + process.execPath"
    answer = subprocess.run([node, "-p", script], capture_output=True, text=True, check=False).stdout
    version, _, program = answer.strip().partition(" ")
    if _numbers(version)[:1] < [NODE_MAJOR]:
        raise InputError(
            f"packaged agents need Node {NODE_MAJOR}, and {node} is {version or 'not working'}; {_GET_NODE}"
        )
    return Path(program or node)


def install(spec: str) -> str:
    """Install `NAME@VERSION` unless it is there, and return it with the exact version that npm chose."""
    name, _, version = spec.partition("@")
    if name not in PACKAGES:
        raise InputError(describe_unknown("host", name, PACKAGES))
    if not _VERSION_OR_TAG.fullmatch(version) or version.endswith((".tgz", ".tar", ".tar.gz")):
        raise InputError(f"{spec!r} needs a published version, as in {name}@latest; a local build needs no install")
    if spec in installed():
        return spec
    find_node()
    hosts_dir().mkdir(parents=True, exist_ok=True)
    # Built aside and then renamed, so that an interrupted install never looks finished.
    with ScratchFolder("installing", hosts_dir()) as staging:
        prefix = staging / "host"
        _npm_install(prefix, f"{PACKAGES[name]}@{version}", *_COMPANIONS.get(name, ()))
        manifest = json.loads((package_in(prefix, name) / "package.json").read_text(encoding="utf-8"))
        exact = f"{name}@{manifest['version']}"
        target = hosts_dir() / exact
        if target.exists() and exact not in installed():
            if not {entry.name for entry in target.iterdir()} <= _WRITTEN_BY_NPM:
                raise InputError(f"{target} holds files that followthrough did not install; move it, then try again")
            target.rename(staging / "damaged")
        try:
            prefix.rename(target)
        except OSError:
            if exact not in installed():
                raise
    return exact


def _npm_install(prefix: Path, package: str, *companions: str) -> None:
    npm = shutil.which("npm")
    if not npm:
        raise InputError(f"installing a host needs `npm`, which comes with Node {NODE_MAJOR}; {_GET_NODE}")
    prefix.mkdir()
    (prefix / "package.json").write_text('{"private": true}\n', encoding="utf-8")
    # Install scripts stay off: some edit the user's own agent settings.
    options = ["--ignore-scripts", "--include=optional", "--no-audit", "--no-fund", "--loglevel=error"]
    command = [npm, "install", *options, *companions, package]
    done = subprocess.run(command, cwd=prefix, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise InputError(f"npm could not install {package}:\n{done.stderr.strip()[-1500:]}")
