"""The tokens that takeover saves, and how close the dry run comes. Options are those of `followthrough run`.

    python benchmarks/tokens.py [--model MODEL] [--tags TAG] ...

It plays the short form twice, in full and with takeover. On a live model that costs money.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from inspect_ai.log import read_eval_log_samples
from timing import COMMAND


def estimated(arguments: list[str]) -> tuple[int, ...]:
    output = subprocess.run([*COMMAND, *arguments, "--dry-run"], stdout=subprocess.PIPE, text=True, check=True).stdout
    total = re.findall(r"([\d,]+) calls, ([\d,]+) tokens", output)[-1]
    return tuple(int(figure.replace(",", "")) for figure in total)


def used(arguments: list[str]) -> tuple[int, int]:
    calls = tokens = 0
    with tempfile.TemporaryDirectory() as logs:
        subprocess.run([*COMMAND, *arguments, "--log-dir", logs], stdout=subprocess.DEVNULL, check=True)
        for log in Path(logs).rglob("*.eval"):
            for session in read_eval_log_samples(log):
                calls += sum(event.event == "model" for event in session.events)
                tokens += sum(usage.total_tokens for usage in session.model_usage.values())
    return calls, tokens


def main() -> None:
    given = sys.argv[1:] or ["--model", "reference/steady", "--nudge", "none", "--nudge", "line", "--variants", "2"]
    totals = []
    for name, extra in (("full sessions", []), ("takeover", ["--takeover"])):
        arguments = ["--form", "short", *given, *extra]
        (calls, tokens), (guessed_calls, guessed_tokens) = used(arguments), estimated(arguments)
        totals.append(tokens)
        print(
            f"{name}: {calls:,} calls and {tokens:,} tokens. The dry run said {guessed_calls:,} "
            f"({guessed_calls / calls - 1:+.1%}) and {guessed_tokens:,} ({guessed_tokens / tokens - 1:+.1%}).",
            flush=True,
        )
    print(f"Takeover saves {1 - totals[1] / totals[0]:.1%} of the tokens (aim: a third or more).")


if __name__ == "__main__":
    main()
