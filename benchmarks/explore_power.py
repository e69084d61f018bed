"""What `followthrough explore` finds on hosts whose faults are known. Exits with 1 if a target is missed.

    python -m benchmarks.explore_power planted [--seed S] [--sessions N] [--first]
    python -m benchmarks.explore_power sound [--seed S] [--sessions N]

`planted` searches each host of planted_hosts.py, which has one bug, and should find nine of the ten.
`sound` searches the example host and the builtin host with its nudges, and should find nothing.
"""

import argparse
import inspect
import sys
from contextlib import suppress

from benchmarks import planted_hosts
from followthrough.evals.explore.players import SearchTarget, start_players
from followthrough.evals.explore.script import scenario_of
from followthrough.evals.explore.search import FaultSearch
from followthrough.harness.scenario.nudges import resolve_nudge

SOUND = {"examples.notebook_host:NotebookHost": "none", "builtin": "line+snapshot+continuation"}
PLANTED = {
    f"{planted_hosts.__name__}:{name}": "none"
    for name, host in inspect.getmembers(planted_hosts, inspect.isclass)
    if host.__module__ == planted_hosts.__name__
}
TARGET = 9


class Found(Exception):
    pass


def searched(host: str, nudge_spec: str, seed: int, sessions: int, stops_at_first: bool = False) -> FaultSearch:
    target, found_in = SearchTarget(host, resolve_nudge(nudge_spec)), []
    with start_players(target, workers=1) as playing:
        search = FaultSearch(playing, target.supports())

        def note_find() -> None:
            if search.faults:
                found_in.append(search.sessions)
                if stops_at_first:
                    raise Found

        search.on_change = note_find
        with suppress(Found):
            search.run(seed, sessions, None)
    first = f", the first in session {found_in[0]}" if found_in else ""
    print(f"{host}: {len(search.faults)} found{first}; {search.other_sessions} played to shrink", end="")
    print(f"; unscored: {dict(search.unscored) or 0}")
    for fault in search.faults:
        operations = ", ".join(" ".join([operation.name, *sorted(operation.traits)]) for operation in fault.operations)
        entries = len(scenario_of(fault.operations).script)
        print(f"  {fault.status} {fault.cause.failure.finding.kind}, {entries} entries: {operations}", flush=True)
    return search


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("hosts", choices=("planted", "sound"))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sessions", type=int)
    parser.add_argument("--first", action="store_true", help="Leave each planted host at its first fault.")
    args = parser.parse_args()
    if args.hosts == "sound":
        searches = [searched(*arm, args.seed, args.sessions or 2000) for arm in SOUND.items()]
        return int(any(search.faults or search.unscored for search in searches))
    searches = [searched(*arm, args.seed, args.sessions or 300, args.first) for arm in PLANTED.items()]
    found = sum(any(fault.status == "confirmed" for fault in search.faults) for search in searches)
    print(f"Found {found} of {len(searches)} bugs, in {sum(len(search.faults) for search in searches)} files.")
    return int(found < TARGET)


if __name__ == "__main__":
    sys.exit(main())
