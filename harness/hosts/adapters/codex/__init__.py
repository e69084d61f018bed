"""The adapter for Codex, driven through `codex app-server`."""

import os
from functools import partial
from pathlib import Path

from followthrough.harness.hosts.adapters import LoadedAdapter
from followthrough.harness.hosts.adapters.codex.host import CodexHost
from followthrough.harness.scenario.errors import InputError

# npm puts the binary in a package for the platform, beside or below the main one. The last is a source build.
_BINARY_PLACES = (
    "vendor/*/*/codex",
    "node_modules/@openai/codex-*/vendor/*/*/codex",
    "../codex-*/vendor/*/*/codex",
    "codex",
)


def load(path: Path) -> LoadedAdapter:
    """Load a build of Codex. `path` is the binary, a folder that holds it, or the npm package."""
    if path.name == "codex.js":
        path = path.parent.parent
    candidates = [path, *(found for place in _BINARY_PLACES for found in sorted(path.glob(place)))]
    for binary in candidates:
        if binary.is_file() and os.access(binary, os.X_OK):
            return LoadedAdapter(partial(CodexHost, binary.resolve()), binary)
    raise InputError(f"no executable Codex binary at {path}; name the binary, as in codex@codex-rs/target/debug/codex")
