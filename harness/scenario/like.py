"""`like: FILE`: a scenario that takes each top-level key that it lacks from another in its folder."""

from dataclasses import replace
from pathlib import Path

from followthrough.harness.scenario.yamlfile import YamlFile, read_yaml


def _names_another(source: YamlFile) -> bool:
    return isinstance(source.data, dict) and "like" in source.data


def read_scenario(path: Path) -> YamlFile:
    source = read_yaml(path)
    if not _names_another(source):
        return source
    own = dict(source.data)
    name = own.pop("like")
    # In one folder, `sandbox.from` means the same to both.
    if name not in [other.name for other in path.parent.iterdir()]:
        raise source.error(("like",), f"'like' should name a scenario file in the same folder, not {name!r:.60}")
    base = read_yaml(path.with_name(name))
    if not isinstance(base.data, dict) or _names_another(base):
        raise source.error(("like",), f"{name} should be a whole scenario, with no 'like' of its own")
    if "id" not in own:
        raise source.error(("like",), "a scenario with 'like' needs its own 'id'")
    return replace(source, data=base.data | own, base=base)
