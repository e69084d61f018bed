"""The adapter for context-mode: its real hook scripts and `ctx_search` around the builtin loop."""

from functools import partial
from pathlib import Path

from followthrough.harness.hosts.adapters import LoadedAdapter
from followthrough.harness.hosts.adapters.context_mode.host import ContextModeHost
from followthrough.harness.hosts.adapters.context_mode.programs import ContextModeBuild


def load(path: Path, flavour: str | None = None) -> LoadedAdapter:
    """Load a build of context-mode. `path` is the package's folder, or a checkout in which the bundles are built."""
    return LoadedAdapter(partial(ContextModeHost, ContextModeBuild.at(path, flavour)), path)
