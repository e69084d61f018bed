"""The adapter for OpenClaw, driven through its gateway's WebSocket."""

from functools import partial
from pathlib import Path

from followthrough.harness.hosts.adapters import LoadedAdapter
from followthrough.harness.hosts.adapters.openclaw.host import OpenClawHost
from followthrough.harness.hosts.adapters.openclaw.instance import OpenClawBuild
from followthrough.harness.hosts.install import find_node
from followthrough.harness.scenario.errors import InputError

_LAUNCHER = "openclaw.mjs"


def load(path: Path) -> LoadedAdapter:
    """Load a build of OpenClaw. `path` is the npm package, a built checkout, or the launcher in either."""
    folder = path.parent if path.name == _LAUNCHER else path
    if not (folder / _LAUNCHER).is_file():
        raise InputError(f"no {_LAUNCHER} in {folder}; name OpenClaw's package or checkout, as in openclaw@~/openclaw")
    if not any((folder / "dist").glob("entry.*js")):
        raise InputError(f"OpenClaw in {folder} is not built: it has no dist/entry.js; run `pnpm build` there")
    return LoadedAdapter(partial(OpenClawHost, OpenClawBuild(find_node(), folder / _LAUNCHER)), folder / "dist")
