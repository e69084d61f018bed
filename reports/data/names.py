"""Short names for arms, as a person would say them. Programs read an arm's label, which `arm.py` makes.

A name holds only what is needed to tell an arm from the others that are shown with it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from followthrough.harness.text import clip_line
from followthrough.reports.data.arm import FACTORS, LABEL_SEPARATOR, Arm, ArmPart

_PRODUCTS = {
    "claude-code": "Claude Code",
    "codex": "Codex",
    "gemini-cli": "Gemini CLI",
    "openclaw": "OpenClaw",
    "opencode": "OpenCode",
    "qwen-code": "Qwen Code",
}
_OPTION_WORDS = {"summary_tokens": "summary bound", "actions": "tool calls as"}
_WITHOUT_OPTION = {
    "goal_tools": "goal tools on",
    "summariser": "own summaries",
    "summary_prompt": "default summary prompt",
    "summary_tokens": "default summary bound",
}
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\S)+""")
_SCRIPT = re.compile(r"[^-=][^=]*\.(py|[cm]?[jt]s|sh|rb|jar)")
_LAUNCHER = re.compile(
    r"(python[\d.]*|py|uvx?|pipx|poetry|node|npx|npm|pnpm|tsx|deno|bunx?|bash|sh|env|run|exec|cargo|go|docker)(\.exe)?"
)
_LONGEST_DETAIL = 32


@dataclass(frozen=True)
class ArmName:
    """The short names of an arm's model, host and nudge, and of the whole arm."""

    model: str
    host: str
    nudge: str
    text: str
    """The parts in which the arms differ. If they differ in none, it is the agent, or else the nudge."""


def short_names(arms: Iterable[Arm]) -> dict[Arm, ArmName]:
    """Name arms that are shown together. Two get the same name only if they differ in just their form or setting."""
    arms = set(arms)
    names = {
        "model": _part_names({arm.model for arm in arms}, [_model, _model_and_service], _with_model_options),
        "host": _part_names({arm.host for arm in arms}, [_host, _host_and_place, _command], _with_host_options),
        "nudge": _part_names({arm.nudge for arm in arms}, [_nudge], _with_model_options),
    }
    varying = [factor for factor in FACTORS if len(names[factor]) > 1]
    found = {}
    for arm in arms:
        parts = {factor: names[factor][part] for factor, part in arm.parts.items()}
        shown = varying or ["nudge" if arm.host.name == "builtin" else "host"]
        found[arm] = ArmName(**parts, text=LABEL_SEPARATOR.join(parts[factor] for factor in shown))
    return found


def host_noun(arms: Collection[Arm]) -> str:
    """Say what kind of thing the hosts of these arms are, or differ by: "agent", "summary prompt" and so on."""
    hosts = {arm.host for arm in arms}
    differing = _differing_options(hosts)
    if len({host.name for host in hosts}) == 1 and differing:
        return _option_words(differing[0]) if len(differing) == 1 else "setup"
    return "host" if all(host.name == "builtin" for host in hosts) else "agent"


def _part_names(
    parts: Collection[ArmPart],
    ways: Sequence[Callable[[str, Collection[str]], str]],
    with_options: Callable[[str, ArmPart, Collection[ArmPart], bool], str],
) -> dict[ArmPart, str]:
    """Name each part, and add its options and then its build where others have the same name."""
    bases = _shortest({part.name for part in parts}, ways)
    names = {}
    for part in parts:
        namesakes = [other for other in parts if other.name == part.name]
        names[part] = with_options(bases[part.name], part, namesakes, len(bases) == 1)
        builds = [other.build for other in namesakes if other.options == part.options]
        if len(builds) > 1:
            names[part] += f" #{_short_build(part.build, builds)}"
    uses = Counter(names.values())
    labels = Counter(part.label for part in parts)
    return {
        part: name if uses[name] == 1 else part.label if labels[part.label] == 1 else part.label_with_build
        for part, name in names.items()
    }


def _shortest(specs: Collection[str], ways: Sequence[Callable[[str, Collection[str]], str]]) -> dict[str, str]:
    """Name each spec in the first of these ways that tells it from the others. The last resort is the spec itself."""
    if not ways:
        return {spec: spec for spec in specs}
    alike = defaultdict(list)
    for spec in specs:
        alike[ways[0](spec, specs)].append(spec)
    names: dict[str, str] = {}
    for name, group in alike.items():
        names |= {group[0]: name} if len(group) == 1 and name else _shortest(group, ways[1:])
    return names


def _short_build(build: str, builds: Collection[str]) -> str:
    return build[-4:] if len({each[-4:] for each in builds}) == len(builds) else build[-8:]


def _last(path: str, parts: int = 1) -> str:
    return "/".join(re.split(r"[/\\]", path.rstrip("/\\"))[-parts:])


def _nudge(name: str, _: Collection[str]) -> str:
    return "no nudge" if name == "none" else name


def _model(name: str, _: Collection[str]) -> str:
    return _last(name)


def _model_and_service(name: str, _: Collection[str]) -> str:
    return _last(name, 2)


def _host(spec: str, _: Collection[str], path_parts: int = 1) -> str:
    kind, _colon, rest = spec.partition(":")
    product, at, version = spec.partition("@")
    if spec == "builtin":
        return "built-in host"
    if kind in ("command", "acp"):
        program = _program(_words(rest))
        # A package's name, such as @scope/agent, is no path.
        return program if program.startswith("@") else clip_line(_last(program, path_parts), 2 * _LONGEST_DETAIL)
    if kind == "inspect":
        return rest.rpartition(":")[2] if path_parts == 1 else rest
    if spec.lower().endswith((".yaml", ".yml")):
        return _last(spec, path_parts)
    if at:
        is_path = not re.fullmatch(r"\d[^/\\]*", version)
        return f"{_PRODUCTS.get(product, product)} " + (f"({_last(version, path_parts)})" if is_path else version)
    return kind if path_parts == 1 else spec


def _host_and_place(spec: str, rivals: Collection[str]) -> str:
    return _host(spec, rivals, path_parts=2)


def _command(spec: str, rivals: Collection[str]) -> str:
    """Name a command by its program, with the words that its rivals lack."""
    if not spec.startswith(("command:", "acp:")):
        return spec
    words, others = _words(spec.partition(":")[2]), [_words(rival.partition(":")[2]) for rival in rivals]
    own = [any(word not in other for other in others) for word in words]
    # A value means little without the flag before it.
    flags = [word.startswith("-") and is_own for word, is_own in zip(words, [*own[1:], False], strict=False)]
    details = " ".join(_last(word) for word, *keep in zip(words, own, flags, strict=True) if any(keep))
    return f"{_host(spec, rivals)} {clip_line(details, _LONGEST_DETAIL)}".strip()


def _words(command: str) -> list[str]:
    return [word.replace('"', "").replace("'", "") for word in _WORD.findall(command)]


def _program(words: Sequence[str]) -> str:
    """Find what a command runs, past its variables and launchers such as `uv run python`."""
    rest = [word for word in words if not re.match(r"\w+=", word)]
    if not rest or not _LAUNCHER.fullmatch(_last(rest[0])):
        return next(iter(rest), "")
    for before, word in pairwise(rest):
        if before == "-m" or _SCRIPT.fullmatch(word):
            return word
    plain = (word for word in rest if not word.startswith("-") and not _LAUNCHER.fullmatch(_last(word)))
    return next(plain, rest[0])


def _differing_options(parts: Collection[ArmPart]) -> list[str]:
    options = [dict(part.options) for part in parts]
    return [name for name in sorted(set().union(*options)) if len({each.get(name) for each in options}) > 1]


def _option_words(name: str) -> str:
    return _OPTION_WORDS.get(name, name.replace("_", " "))


def _details(part: ArmPart, namesakes: Collection[ArmPart], absent: Mapping[str, str]) -> str:
    """Describe the options in which a part differs from others of its name."""
    own, details = dict(part.options), []
    for name in _differing_options(namesakes):
        if name in own:
            values = {value for other in namesakes for option, value in other.options if option == name}
            ways = [_model, _clipped] if name == "summariser" else [_clipped]
            details.append(f"{_option_words(name)} {_shortest(values, ways)[own[name]]}")
        elif name in absent:
            details.append(absent[name])
    return ", ".join(details)


def _clipped(value: str, _: Collection[str]) -> str:
    return clip_line(value, _LONGEST_DETAIL)


def _with_model_options(name: str, part: ArmPart, namesakes: Collection[ArmPart], _: bool) -> str:
    details = _details(part, namesakes, {})
    return f"{name} ({details})" if details else name


def _with_host_options(name: str, part: ArmPart, namesakes: Collection[ArmPart], is_only_host: bool) -> str:
    details = _details(part, namesakes, _WITHOUT_OPTION)
    return name if not details else details if is_only_host else f"{name} ({details})"
