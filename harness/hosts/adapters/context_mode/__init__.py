"""The adapter for context-mode: its real hook scripts and `ctx_search` around the builtin loop."""

from functools import partial
from pathlib import Path

from followthrough.harness.hosts.adapters.context_mode.build import Build
from followthrough.harness.hosts.adapters.context_mode.host import ContextModeHost
from followthrough.harness.hosts.registry import Adapter


def load(path: Path, flavour: str | None = None) -> Adapter:
    """`path` is the package's folder, or a checkout in which the bundles are built."""
    return Adapter(partial(ContextModeHost, Build.at(path, flavour)), path)
