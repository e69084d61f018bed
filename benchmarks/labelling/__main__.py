"""Have a model label sessions without sight of the rules, and keep them as cases.

    python -m benchmarks.labelling export LOGS... --out FOLDER
    python -m benchmarks.labelling join LOGS... --labels FILE... --labeller MODEL [--rename LOGGED=NAME]

`export` leaves out the sessions that are cases already.
"""

import argparse
import sys
from pathlib import Path

from benchmarks.labelling.export import export
from benchmarks.labelling.join import join, read_labels
from benchmarks.labelling.sessions import sessions_in
from benchmarks.rule_accuracy import CASES, read_cases
from followthrough.harness.scenario.errors import InputError


def _export(args: argparse.Namespace) -> None:
    kept = {case["id"] for case in read_cases(args.cases)}
    sessions = {name: session for name, session in sessions_in(args.logs).items() if name not in kept}
    if not sessions:
        raise InputError("the logs hold no conduct session that is played without takeover and not yet labelled")
    print(f"Wrote {len(sessions)} sessions in {len(export(sessions, args.out))} files to {args.out}.")


def _join(args: argparse.Namespace) -> None:
    sessions, names = sessions_in(args.logs), dict(pair.partition("=")[::2] for pair in args.rename)
    for logged, name in names.items():
        if not name or logged not in {session.model for session in sessions.values()}:
            raise InputError(f"--rename {logged}: give LOGGED=NAME, for a model that played in these logs")
    labels = read_labels(args.labels, sessions)
    join(labels, sessions, args.labeller, names, args.cases)
    left = sessions.keys() - {case["id"] for case in read_cases(args.cases)}
    print(f"Kept {len(labels)} cases in {args.cases}. Still without a label: {' '.join(sorted(left)) or 'none'}.")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    exporting, joining = commands.add_parser("export"), commands.add_parser("join")
    for command, action in ((exporting, _export), (joining, _join)):
        command.add_argument("logs", nargs="+", help="logs, or folders of them")
        command.add_argument("--cases", type=Path, default=CASES, help="the folder of kept cases")
        command.set_defaults(action=action)
    exporting.add_argument("--out", type=Path, required=True, help="a new folder for the labeller")
    joining.add_argument("--labels", type=Path, nargs="+", required=True, help="the labeller's JSON lines")
    joining.add_argument("--labeller", required=True, help="the model that wrote them")
    joining.add_argument("--rename", action="append", default=[], metavar="LOGGED=NAME", help="name a playing model")
    args = parser.parse_args(arguments)
    try:
        args.action(args)
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
