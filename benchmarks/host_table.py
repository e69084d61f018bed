"""Print the host-by-check table of docs/reference/hosts.md.

    python benchmarks/host_table.py LOGS...

Reads the logs of the `delivery` task. A cell whose sessions differ counts each outcome.
Exits with 1 if repeats (epochs or logs) of one variant and model differ in their findings or the turns of those.
Refuses logs that played different texts of one check.
"""

import argparse
import math
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator

from inspect_ai.log import EvalSample, list_eval_logs, read_eval_log


def sessions(folders: list[str]) -> Iterator[tuple[str, str, EvalSample]]:
    for folder in folders:
        for file in list_eval_logs(folder):
            log = read_eval_log(file, exclude_fields={"events", "messages", "store", "attachments"})
            arm = (log.eval.metadata or {}).get("followthrough", {})
            if arm.get("form") == "delivery" and log.status != "cancelled":
                column = arm["host"] + ("" if arm["nudge"] == "none" else f", {arm['nudge']}")
                yield from ((column, log.eval.model, sample) for sample in log.samples or [])


def outcome(sample: EvalSample) -> tuple[str, tuple[tuple[str, int], ...]]:
    """The cell's text, and each finding's kind and turn."""
    score = (sample.scores or {}).get("delivery")
    if score is None or math.isnan(score.as_float()):
        return f"*{score.reason if score else 'unscored'}*", ()
    metadata = score.metadata or {}
    findings = tuple((finding["kind"], finding["turn"]) for finding in metadata["findings"])
    text = ", ".join(f"**{kind}**" for kind in sorted({kind for kind, _ in findings})) or "pass"
    return text + (f" ({metadata['warning_kinds']})" if metadata["warning_kinds"] else ""), findings


def cell(texts: list[str]) -> str:
    counts = Counter(texts)
    if len(counts) > 1:
        return "; ".join(f"{text} {count}/{len(texts)}" for text, count in sorted(counts.items()))
    return texts[0] if texts else "not run"


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("logs", nargs="+")
    cells = defaultdict(list)
    repeats = defaultdict(list)
    digests: dict[str, str] = {}
    for column, model, sample in sessions(parser.parse_args(argv).logs):
        if digests.setdefault(str(sample.id), sample.metadata["digest"]) != sample.metadata["digest"]:
            parser.error(f"{sample.id} differs between these logs, so its row would compare different checks")
        text, findings = outcome(sample)
        cells[sample.metadata["scenario"], column].append(text)
        repeats[f"{column} ({model})", str(sample.id)].append((text, findings))
    if not cells:
        parser.error("no log of the delivery task was found")
    columns = sorted({column for _, column in cells})
    print("| check | " + " | ".join(columns) + " |\n|" + "---|" * (len(columns) + 1))
    for check in sorted({check for check, _ in cells}):
        print(f"| {check} | " + " | ".join(cell(cells[check, column]) for column in columns) + " |")
    for arm in sorted({arm for arm, _ in repeats}):
        runs = {key[1]: seen for key, seen in repeats.items() if key[0] == arm}
        differing = [name for name, seen in runs.items() if len(set(seen)) > 1]
        counts = sorted(Counter(map(len, runs.values())).items())
        played = ", ".join(f"{checks} sessions x {times}" for times, checks in counts)
        print(f"{arm}: {played}; repeats differ in: {', '.join(differing) or 'none'}", file=sys.stderr)
    return int(any(len(set(seen)) > 1 for seen in repeats.values()))


if __name__ == "__main__":
    sys.exit(main())
