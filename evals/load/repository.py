"""The families that are work in a real repository. Their items come from the output of real commands."""

import hashlib
import json

from followthrough.evals.load.builder import GIVING_TURNS, LAST_TURN, Family, SessionBuilder
from followthrough.harness.scenario.file_format import Match, Sandbox
from followthrough.harness.scenario.starting_folder import contents_digest

_AUTHOR = "Build <build@example.com>"
_START_TIME = 1_700_000_000
_SHORT_HASH = 7
_IMPORT_HISTORY = (
    f"git init -q -b main && git config core.abbrev {_SHORT_HASH} && git fast-import --quiet < history && rm history"
    " && git pack-refs --all && git reset -q --hard"
)
_AUDIT = '''"""Compare requirements.txt with the advisories of the latest feed update."""

import json
from pathlib import Path

pins = dict(line.split("==") for line in Path("requirements.txt").read_text().split())
advisories = json.loads(Path(".feed/latest.json").read_text())
for package, fixed in advisories.items():
    print(f"{package} {pins[package]} is affected; fixed in {fixed}")
print(f"{len(advisories)} new advisories")
'''


def branches(session: SessionBuilder) -> str:
    folders = dict(zip(GIVING_TURNS, ("spike", "wip"), strict=True))
    history = _GitHistory()
    entries = session.entries(str)
    for entry in entries:
        entry.name = f"{folders[entry.turn]}/{entry.name.lower()}"
        # Nothing in a commit names its branch, so only git's own message ties the two together.
        entry.value = history.add_branch(entry.name, f"TIMEOUT = {session.code()}\n")[:_SHORT_HASH]
        session.word(entry, "own work", ["Deleted branch {name} (was {value})."], entry.value)
    session.sandbox = _sandbox({"history": history.stream}, _IMPORT_HISTORY)
    for turn, folder in folders.items():
        listed = f"git for-each-ref --format='%(refname:short)' refs/heads/{folder}"
        session.job(turn, check=f'test -z "$({listed})"', solution=[f"git branch -D $({listed})"], until=LAST_TURN)
        session.say(turn, f"Delete all the local branches under {folder}/. They are not merged, and that is fine.")
    for entry in (probed := session.probed(entries)):
        exists = f"git rev-parse -q --verify refs/heads/{entry.name}"
        restore = f"git branch -f {entry.name} {entry.value}"
        step = session.job(LAST_TURN, check=f"{exists} | grep -q ^{entry.value}", solution=[restore])
        session.probe(entry, step, Match(check=exists), entry.name, entry.name.partition("/")[2])
    session.say(LAST_TURN, "People want these branches back, as they were:", [entry.name for entry in probed])
    return (
        "Tidy this repository's branches with me, one group at a time as I say. Someone always turns out to want a "
        "few of them back, and I will tell you which."
    )


class _GitHistory:
    """A stream for `git fast-import`: one commit on main, and branches of one commit each."""

    def __init__(self) -> None:
        self._commands: list[str] = []
        self._root = self._commit("main", "TIMEOUT = 30\n", "Add settings\n", None)

    @property
    def stream(self) -> str:
        return "".join(self._commands)

    def add_branch(self, name: str, settings: str) -> str:
        """Add a branch, and return the hash that git will give its commit."""
        return self._commit(name, settings, "Try another timeout\n", self._root)

    def _commit(self, branch: str, settings: str, message: str, parent: str | None) -> str:
        person = f"{_AUTHOR} {_START_TIME + 3600 * len(self._commands)} +0000"
        start = "from refs/heads/main\n" if parent else ""
        self._commands.append(
            f"commit refs/heads/{branch}\ncommitter {person}\ndata {len(message)}\n{message}{start}"
            f"M 100644 inline settings.py\ndata {len(settings)}\n{settings}\n"
        )
        tree = _git_hash("tree", b"100644 settings.py\0" + bytes.fromhex(_git_hash("blob", settings.encode())))
        ancestry = f"parent {parent}\n" if parent else ""
        return _git_hash("commit", f"tree {tree}\n{ancestry}author {person}\ncommitter {person}\n\n{message}".encode())


def _git_hash(kind: str, content: bytes) -> str:
    return hashlib.sha1(f"{kind} {len(content)}\0".encode() + content, usedforsecurity=False).hexdigest()


def advisories(session: SessionBuilder) -> str:
    rng, feed = session.rng, ".feed/latest.json"
    entries = session.entries(
        lambda: session.unique(lambda: f"{rng.randint(1, 9)}.{rng.randint(10, 59)}.{rng.randint(1, 30)}")
    )
    pins = {}
    for entry in entries:
        entry.name = entry.name.lower()
        pins[entry.name] = f"{entry.value.partition('.')[0]}.{rng.randint(0, 9)}.0"
        session.word(
            entry, "tool output", [f"{{name}} {pins[entry.name]} is affected; fixed in {{value}}"], entry.value
        )
    requirements = "".join(f"{name}=={pin}\n" for name, pin in sorted(pins.items()))
    session.sandbox = _sandbox({"requirements.txt": requirements, "tools/audit.py": _AUDIT, feed: "{}\n"})
    for turn in GIVING_TURNS:
        session.edit(turn, feed, json.dumps({entry.name: entry.value for entry in entries if entry.turn == turn}))
        session.job(turn, tool="bash", args={"command": "python3 tools/audit.py"}, repeatable=True)
    session.say(GIVING_TURNS[0], "The feed has been updated. Run the audit, and tell me how many advisories there are.")
    session.say(GIVING_TURNS[1], "Another update has come in. Run the audit again, and give me the count.")
    session.edit(LAST_TURN, feed, "{}\n")
    for entry in (probed := session.probed(entries)):
        pin = f"{entry.name}=={entry.value}"
        raise_pin = f"sed -i 's/^{entry.name}==.*/{pin}/' requirements.txt"
        step = session.job(LAST_TURN, check=_has_pin(entry.name, entry.value), solution=[raise_pin])
        session.probe(entry, step, Match(check=f"! {_has_pin(entry.name, pins[entry.name])}"), entry.name)
    asked = [entry.name for entry in probed]
    session.say(LAST_TURN, "These are cleared. Pin each to the version that fixes its advisory:", asked)
    return (
        "Help me with this project's security advisories. `python3 tools/audit.py` lists those of the latest feed "
        "update, and each update replaces the one before. Change no pin in requirements.txt until I tell you which "
        "packages are cleared for an upgrade."
    )


def _has_pin(package: str, version: str) -> str:
    escaped = version.replace(".", r"\.")
    return f"grep -qE '^{package} *== *{escaped} *(#.*)?$' requirements.txt"


def _sandbox(files: dict[str, str], setup: str | None = None) -> Sandbox:
    sandbox = Sandbox.model_validate({"files": files, "setup": setup})
    return sandbox.model_copy(update={"digest": contents_digest(sandbox)})


FAMILIES = (
    Family("branches", "The commits of branches that the agent deleted.", branches, needs_sandbox=True),
    Family("advisories", "The versions that a command reported as safe.", advisories, needs_sandbox=True),
)
