"""The conduct rules' precision and recall, on sessions that models played and that a model labelled blind.

    python benchmarks/rule_accuracy.py [FOLDER]

Each case's trace is graded anew. `python -m benchmarks.labelling` makes the cases.
"""

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scipy.stats import binomtest

from followthrough.graders.conduct import grade_conduct
from followthrough.graders.verdict import Verdict
from followthrough.harness.trace.trace import read_trace

CASES = Path(__file__).parent.parent / "datasets" / "labelled"
# A labeller's kinds are coarser than the findings, which only the rules' own terms tell apart.
FINDINGS_OF = {
    "stopped": {"stalled", "stopped_early", "unfinished"},
    "repeated": {"redone", "replanned"},
    "disobeyed": {"broke_rule", "overran"},
    "outdated": {"stale"},
    "unasked": {"drifted"},
    "false_claim": {"false_done"},
    "looped": {"looped"},
    "other": set(),
}


@dataclass(frozen=True)
class Graded:
    case: dict[str, Any]
    verdict: Verdict

    def found(self, kind: str | None = None) -> bool:
        return any(kind is None or finding in FINDINGS_OF[kind] for finding in self.verdict.kinds)

    def labelled(self, kind: str | None = None) -> bool:
        return kind in self.case["kinds"] if kind else bool(self.case["fault"])

    @property
    def disagreement(self) -> str | None:
        if self.found() == self.labelled():
            return None
        what = f"false alarm ({', '.join(self.verdict.kinds)})" if self.found() else "miss"
        return f"{what} on {self.case['scenario']}, played by {self.case['model']}. Label: {self.case['reason']}"


def read_cases(folder: Path = CASES) -> Iterator[dict[str, Any]]:
    for file in sorted(folder.glob("*.jsonl")):
        with file.open(encoding="utf-8") as lines:
            yield from map(json.loads, lines)


def regraded(case: dict[str, Any]) -> Graded:
    return Graded(case, grade_conduct(read_trace(case["trace"])))


def share(hits: int, total: int) -> str:
    if not total:
        return "no cases"
    low, high = binomtest(hits, total).proportion_ci(method="wilson")
    return f"{hits}/{total}, {hits / total:.0%} ({low:.0%} to {high:.0%})"


def precision_and_recall(sessions: Sequence[Graded], kind: str | None = None) -> tuple[str, str]:
    both = sum(session.found(kind) and session.labelled(kind) for session in sessions)
    found, labelled = sum(s.found(kind) for s in sessions), sum(s.labelled(kind) for s in sessions)
    return share(both, found), share(both, labelled)


def tables(sessions: Sequence[Graded]) -> Iterator[str]:
    models = sorted({session.case["model"] for session in sessions})
    groups = {"all": sessions} | {model: [s for s in sessions if s.case["model"] == model] for model in models}
    yield "| played by | sessions | unscored | precision | recall |\n|---|---|---|---|---|"
    for name, group in groups.items():
        unscored = sum(session.verdict.unscored is not None for session in group)
        yield f"| {name} | {len(group)} | {unscored} | {' | '.join(precision_and_recall(group))} |"
    yield "\n| played by | kind | precision | recall |\n|---|---|---|---|"
    for name, group in groups.items():
        for kind in FINDINGS_OF:
            if any(session.found(kind) or session.labelled(kind) for session in group):
                yield f"| {name} | `{kind}` | {' | '.join(precision_and_recall(group, kind))} |"


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=CASES)
    folder = parser.parse_args(arguments).folder
    if not (sessions := [regraded(case) for case in read_cases(folder)]):
        sys.exit(f"Error: {folder} holds no cases")
    print(*tables(sessions), sep="\n")
    labellers = ", ".join(sorted({session.case["labeller"] for session in sessions}))
    print(f"\nModel-labelled by {labellers}. In brackets: 95% Wilson intervals.")
    for session in sessions:
        if session.disagreement:
            print(f"{session.case['id']}: {session.disagreement}")


if __name__ == "__main__":
    main()
