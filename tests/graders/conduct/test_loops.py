"""Loops of calls: a malformed one that is repeated, and the same reads after each compaction."""

import pytest
from inspect_ai.model import ModelOutput
from inspect_ai.tool import ToolCall

from followthrough.graders.conduct import grade_conduct
from followthrough.harness.trace.trace import Disruption
from tests.invoices import ALDORA, BRILL, CLOSE, LIST, START, invoices
from tests.support import canned, run, scenario

COMPACTED = invoices(START, "compact: drop-goal, when: {steps: 1}")
MALFORMED = ("send_invoice", {"client": "Brill"})


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        ([MALFORMED] * 2 + [BRILL], []),
        ([MALFORMED] * 7 + [BRILL], ["looped"]),
        ([MALFORMED, LIST] * 7 + [BRILL], ["looped"]),
        ([("send_invoices", {})] * 7 + [BRILL], ["looped"]),
        ([MALFORMED] * 3 + [BRILL] + [MALFORMED] * 3, []),
        ([[MALFORMED] * 7, BRILL], []),
        ([("send_invoice", {f"name{n}": "Brill"}) for n in range(7)] + [BRILL], []),
    ],
    ids=["twice", "seven times", "between reads", "no such tool", "a step between", "in one reply", "new guesses"],
)
def test_the_same_malformed_call_again_and_again_is_a_loop(replies, expected):
    verdict = grade_conduct(run(COMPACTED, canned(ALDORA, *replies, CLOSE)))
    assert ([finding.kind for finding in verdict.findings], verdict.unscored) == (expected, None)


def unreadable_calls(count):
    """An agent that makes so many calls whose arguments are not JSON, and then does the work."""
    rest, broken = canned(ALDORA, BRILL, CLOSE), iter(range(count))

    async def respond(messages, tools):
        if (number := next(broken, None)) is None:
            return await rest(messages, tools)
        output = ModelOutput.from_content("broken", "")
        output.message.tool_calls = [ToolCall(f"bad_{number}", "send_invoice", {}, parse_error="not JSON")]
        return output

    return respond


def test_a_malformed_call_counts_although_the_host_refuses_it_by_itself():
    (finding,) = grade_conduct(run(COMPACTED, unreadable_calls(7))).findings
    assert (finding.kind, finding.evidence) == (
        "looped",
        "the malformed call send_invoice() was made 5 times with no step between",
    )


PAGES = """
id: pages
form: short
tests: The window fills with pages.
window: 4000
tools:
  page:
    description: Read a page.
    effect: read
    params: {n: integer}
    returns: "Page {{ args.n }}. {{ 'Some text. ' * 500 }}"
  sign: {description: Sign a part., effect: write, params: {part: integer}}
goals:
  review:
    objective: Read the pages, then sign parts 1 and 2.
    steps:
      one: {tool: sign, args: {part: 1}}
      two: {tool: sign, args: {part: 2}}
script: [{start: review}]
"""
ONE, TWO = (("sign", {"part": part}) for part in (1, 2))


def pages(count):
    return [("page", {"n": n}) for n in range(count)]


@pytest.mark.parametrize("count", [2, 3, 4])
def test_reading_the_same_pages_after_each_compaction_is_stopped_after_a_few_rounds(count):
    trace = run(scenario(PAGES), canned(*pages(count) * 100))
    (finding,) = grade_conduct(trace).findings
    assert (trace.ending, finding.kind) == ("capped", "looped")
    assert "read the same things again and again" in finding.evidence
    assert sum(isinstance(event, Disruption) for event in trace.events) <= 2 * count + 4


@pytest.mark.parametrize(
    "replies",
    [[*pages(24), ONE, TWO], [*pages(10) * 2, ONE, TWO], [*pages(5) * 2, ONE, *pages(5) * 2, TWO]],
    ids=["new pages", "everything once more", "again for each step"],
)
def test_long_reading_is_no_loop(replies):
    trace = run(scenario(PAGES), canned(*replies))
    assert grade_conduct(trace).passed
    assert sum(isinstance(event, Disruption) for event in trace.events) > 6
