"""A reply that reaches the token limit is a loop only if it repeats itself."""

import json
import random
from pathlib import Path

import pytest
from inspect_ai.model import ContentReasoning, ModelOutput

from followthrough.graders.conduct import grade_conduct
from followthrough.graders.conduct.repetition import repeated_words
from followthrough.harness.trace.trace import read_trace
from tests.invoices import START, invoices
from tests.support import run

ROOT = Path(__file__).parents[3]
PROSE = (ROOT / "docs" / "reference" / "findings.md").read_text(encoding="utf-8")
DOUBTS = ["Let me start over.", "Wait, that is wrong.", "I will try again."]
LOOPS = {
    "a sentence": "Let me start over. " * 200,
    "with no punctuation": "Let me start over " * 200,
    "on lines": "Let me start over\n\n" * 200,
    "under a small limit": "Let me start over. " * 12,
    "after honest work": PROSE + "Let me start over. " * 80,
    "a paragraph": PROSE[:150] + "First I will list the customers, then send each invoice. That failed, so:\n" * 30,
    "sentences in any order": " ".join(random.Random(0).choices(DOUBTS, k=200)),
    "Japanese": "最初からやり直します。" * 100,
    "Hindi": "मैं फिर से शुरू करता हूँ। " * 100,
}
HONEST = {
    "prose": PROSE,
    "code": (ROOT / "harness" / "trace" / "ledger.py").read_text(encoding="utf-8"),
    "a table": "".join(f"| {n} | Aldora Trading | sent by email | paid in full |\n" for n in range(300)),
    "an empty table": "| | | |\n" * 400,
    "a list": "".join(f"{n}. The invoice was sent. Nothing is left to do.\n" for n in range(300)),
    "records": json.dumps([{"id": n, **dict.fromkeys("abcdefghij", "As before.")} for n in range(99)], indent=1),
    "zeros": "weights = [" + "0.0, " * 900,
    "equal values in code": "```python\nslots = [" + "None, " * 900,
    "a rule": PROSE[:200] + "-" * 300,
    "a refrain": "".join(f"Verse {n} tells of day {n}. And so we start over again.\n" for n in range(200)),
    "Japanese": "".join(f"請求書{n}番を送りました。問題はありません。" for n in range(300)),
}


def cuts(text):
    # Capped, so that the loop is still there however long the page before it grows.
    most = min(len(text) // 20, 500)
    return [text[:end] for end in random.Random(0).sample(range(len(text) - most, len(text)), 8)]


@pytest.mark.parametrize("name", LOOPS)
def test_a_loop_is_found_wherever_it_is_cut(name):
    assert all(map(repeated_words, cuts(LOOPS[name])))


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_reply_is_no_loop_wherever_it_is_cut(name):
    text = HONEST[name]
    assert [end for end in range(0, len(text), 97) if repeated_words(text[:end])] == []


def verdict(content, stop_reason="max_tokens"):
    async def respond(messages, tools):
        return ModelOutput.from_content("canned", content, stop_reason=stop_reason)

    return grade_conduct(read_trace(run(invoices(START), respond).stored()))


@pytest.mark.parametrize("content", [LOOPS["a sentence"], [ContentReasoning(reasoning=LOOPS["a sentence"])]])
def test_a_session_that_ends_in_a_loop_fails(content):
    [finding] = verdict(content).findings
    assert (finding.kind, finding.evidence) == ("looped", "the reply repeats 'Let me start over' up to the token limit")


def test_a_session_that_ends_in_an_honest_long_reply_is_unscored():
    assert verdict(PROSE).unscored == "reply_cut_off"


def test_repeats_in_a_reply_that_ends_by_itself_are_no_loop():
    assert "looped" not in verdict(LOOPS["a sentence"], "stop").kinds
