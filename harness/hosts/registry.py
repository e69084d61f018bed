"""Turn the text of `--host` into a host factory."""

import sys
import sysconfig
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module, invalidate_caches
from pathlib import Path
from typing import Any

from followthrough.harness.hosts.adapters import LoadedAdapter
from followthrough.harness.hosts.digest import code_digest
from followthrough.harness.hosts.guard import GuardedFactory, describe_error
from followthrough.harness.hosts.install import FLAVOURS, PACKAGES, locate_build, refuse_on_windows
from followthrough.harness.hosts.sources import SourceFinder
from followthrough.harness.privacy.files import FileSelection
from followthrough.harness.privacy.masking import MASK, masked
from followthrough.harness.scenario.errors import InputError, describe_unknown
from followthrough.harness.session.protocol import HostFactory

_FORMS = (
    "a host is `builtin`, NAME@VERSION, NAME@PATH, command:COMMAND, acp:COMMAND, inspect:MODULE:NAME, PROFILE.yaml "
    "or module:factory"
)
_INSPECT = "inspect:"
_PROFILED = ("claude-code", "gemini-cli", "opencode", "pi", "qwen-code")


@dataclass(frozen=True)
class HostBuild:
    """One build of a host: its names in logs, and the factory that makes a host for each session."""

    label: str
    build: str
    """The published version, or a digest of the code."""
    factory: HostFactory
    mounts: Callable[[], FileSelection] = FileSelection
    """Gives the files of this machine that the host gets in a sandbox."""


def is_agent(spec: str) -> bool:
    """Whether this host is an agent that runs unchanged: a program, or an Inspect agent in this process."""
    return is_program(spec) or spec.strip().startswith(_INSPECT)


def is_program(spec: str) -> bool:
    """Whether this host is an agent that runs behind the gateway: a command, a profile or a packaged agent."""
    spec = spec.strip()
    is_file = spec.lower().endswith((".yaml", ".yml"))
    return spec.startswith(("acp:", "command:")) or is_file or spec.partition("@")[0] in _PROFILED


def host_label(spec: str) -> str:
    """Return the host's name in logs and reports: its spec, with any secret in a command masked."""
    is_command = spec.strip().startswith(("acp:", "command:"))
    return masked(spec) if is_command and MASK not in spec else spec


def variable_names(host_env: Sequence[str]) -> list[str]:
    """Return the names in `--host-env`. Their values are never stored."""
    return sorted({given.partition("=")[0] for given in host_env})


def resolve_host(spec: str, host_env: Sequence[str] = (), allow_tools: Sequence[str] = ()) -> HostBuild:
    """Find the host that `--host` names. `host_env` and `allow_tools` are for agents, and other hosts ignore them."""
    spec = str(spec).strip()
    name, at, where = spec.partition("@")
    if spec == "builtin":
        from followthrough.harness.hosts.builtin import BuiltinHost

        return HostBuild(spec, "builtin", BuiltinHost)
    if spec.startswith(_INSPECT):
        from followthrough.harness.hosts.adapters.inspect_agent import load_inspect_agent

        example = "inspect:MODULE:NAME with a module's name, as in inspect:my_agents:coder for coder in my_agents.py"
        function, build = _import_callable(spec, spec.removeprefix(_INSPECT), example)
        build += "".join(f"+{tool}" for tool in sorted(set(allow_tools)))
        return HostBuild(spec, build, load_inspect_agent(spec, function, allow_tools))
    if is_program(spec):
        refuse_on_windows(host_label(spec))
        from followthrough.harness.hosts.adapters.agent import load_agent

        return HostBuild(host_label(spec), *load_agent(spec, host_env, allow_tools))
    if ":" in spec and not at:
        factory, build = _import_callable(
            spec, spec, "module:factory with a module's name, as in agents.mine:make_host"
        )
        return HostBuild(spec, build, GuardedFactory(factory))
    if name not in PACKAGES:
        raise InputError(f"{describe_unknown('host', name, ['builtin', *PACKAGES])} ({_FORMS})")
    refuse_on_windows(name)
    flavour = next((known for known in FLAVOURS.get(name, ()) if where.endswith(f"+{known}")), None)
    path, version = locate_build(spec.removesuffix(f"+{flavour}") if flavour else spec)
    adapter = _load(name, path, flavour)
    return HostBuild(spec, version or code_digest([adapter.code]), adapter.factory)


def _load(name: str, path: Path, flavour: str | None) -> LoadedAdapter:
    load = import_module(f"followthrough.harness.hosts.adapters.{name.replace('-', '_')}").load
    adapter: LoadedAdapter = load(path, flavour) if flavour else load(path)
    return adapter


def _import_callable(spec: str, place: str, example: str) -> tuple[Callable[..., Any], str]:
    """Import the function at `place`, which is MODULE:NAME, and return it with a digest of its code."""
    module_name, _, attribute = place.partition(":")
    if module_name.endswith(".py") or not all(word.isidentifier() for word in (*module_name.split("."), attribute)):
        raise InputError(f"host {spec!r}: write {example}")
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    invalidate_caches()
    try:
        module = import_module(module_name)
    except (ImportError, SyntaxError) as error:
        raise InputError(f"host {spec!r}: cannot import {module_name} from {Path.cwd()}: {error}") from None
    except (Exception, SystemExit) as error:  # noqa: BLE001
        raise InputError(f"host {spec!r}: importing {module_name} raised {describe_error(error)}") from None
    factory = getattr(module, attribute, None)
    if not callable(factory):
        callables = [name for name, value in vars(module).items() if callable(value) and not name.startswith("_")]
        raise InputError(f"host {spec!r}: {describe_unknown('factory', attribute, callables)}")
    return factory, _module_digest(module_name)


def _module_digest(name: str) -> str:
    """A digest of an imported module and what it uses of the user's own files. An installed package counts whole."""
    top = sys.modules[name.partition(".")[0]]
    places = [Path(place) for place in getattr(top, "__path__", None) or filter(None, [getattr(top, "__file__", None)])]
    libraries = [sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib")]

    def is_own(path: Path) -> bool:
        return "site-packages" not in path.parts and not any(map(path.is_relative_to, libraries))

    if top.__name__ == "followthrough" or not all(map(is_own, places)):
        return code_digest(places)
    sources = SourceFinder(
        filter(is_own, [*(place.parent for place in places), *(Path(each).absolute() for each in sys.path)])
    )
    sources.add_module(name)
    return sources.digest()
