import random
import re

import anyio
import pytest
from inspect_ai.model import ChatMessageUser, ContentReasoning, ContentText, ModelOutput, get_model

from followthrough.evals.reference.play import play
from followthrough.graders.conduct import grade_conduct
from followthrough.graders.conduct.measures import recovery
from followthrough.graders.delivery import grade_delivery
from followthrough.harness.hosts import FEATURES
from followthrough.harness.hosts.builtin import BuiltinHost
from followthrough.harness.scenario.nudges import resolve_nudge
from followthrough.harness.scenario.overrides import without_disruptions
from followthrough.harness.session.summary import CUT, Summariser
from followthrough.harness.trace.messages import message_tokens, text_tokens, tool_tokens
from followthrough.harness.trace.replay import replay
from followthrough.harness.trace.trace import Disruption
from followthrough.harness.trace.unscored import Unscorable
from tests.invoices import ALDORA, BRILL, CLOSE, CORVID, OBJECTIVE, START, invoices
from tests.openai_wire import history_problem
from tests.support import canned, run, shipped

WINDOW = 3000
WORK = [ALDORA, BRILL, CLOSE]
FILES = {"small": "s " * 200, "page": "p " * 1800, "huge": "h " * 4 * WINDOW}


def read(path):
    return ("read_file", {"path": path})


def world(*entries, pace=None):
    return invoices(START, *entries, pace=pace, more=f"window: {WINDOW}\nworkspace: {FILES}")


def writer(*texts, stop="stop"):
    """A model that gives these summaries, the last for ever, and the list of its requests."""
    requests = []

    def answer(messages, tools, tool_choice, config):
        requests.append((messages, config))
        output = ModelOutput.from_content("writer", texts[min(len(requests), len(texts)) - 1], stop_reason=stop)
        output.usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
        return ModelOutput.model_validate(output.model_dump(warnings=False))

    return get_model("mockllm/writer", custom_outputs=answer, memoize=False), requests


def session(scenario, *replies, nudge="none", summary="A summary."):
    """The trace, and each request's messages and size."""
    requests, agent = [], canned(*replies)

    async def respond(messages, tools):
        assert not history_problem(messages)
        requests.append((messages, tool_tokens(tools) + sum(map(message_tokens, messages))))
        return await agent(messages, tools)

    played = anyio.run(play, scenario, BuiltinHost(resolve_nudge(nudge)), writer(summary)[0], respond)
    return played.trace, requests


def compactions(trace):
    return [event for event in trace.events if isinstance(event, Disruption)]


@pytest.mark.parametrize("seed", range(3))
def test_no_request_passes_the_window_and_every_result_is_read_once(seed):
    draw = random.Random(seed)
    # Each file is read once, since reading the same ones in every window is a loop.
    files = {f"file{number}": FILES[draw.choice(["small", "page"])] for number in range(24)}
    unread = iter(files)
    replies = [[read(next(unread)) for _ in range(draw.randint(1, 2))] for _ in range(12)]
    trace, requests = session(world().replacing(workspace=files), *replies, *WORK, nudge="line+snapshot")
    assert len(compactions(trace)) >= 3
    assert all(event.automatic and event.mid_turn for event in compactions(trace))
    assert max(size for _, size in requests) <= WINDOW
    for calls, (messages, _) in zip(replies, requests[1:], strict=False):
        assert [message.text for message in messages[-len(calls) :]] == [files[args["path"]] for _, args in calls]
    assert grade_conduct(trace).passed
    assert grade_delivery(trace).passed


def test_a_window_is_not_compacted_before_it_is_full():
    trace, requests = session(world(), read("page"), read("page"), *WORK)
    assert max(size for _, size in requests) > 0.8 * WINDOW
    assert grade_conduct(trace).unscored == "not_disrupted"


def test_a_result_larger_than_the_window_is_shown_whole_and_then_summarised():
    trace, requests = session(world(), read("huge"), *WORK)
    assert requests[1][0][-1].text == FILES["huge"]
    assert [size > WINDOW for _, size in requests] == [False, True, False, False, False]
    assert len(compactions(trace)) == 1
    assert grade_delivery(trace).unscored == "paraphrased"


@pytest.mark.parametrize(("nudge", "expected"), [("none", 1), ("system", 0)])
def test_a_goal_larger_than_the_window_is_shown_whole_and_not_compacted_for_ever(nudge, expected):
    scenario, objective = world(), OBJECTIVE + " And so on." * 2000
    goal = scenario.goals["invoices"].model_copy(update={"objective": objective})
    trace, requests = session(scenario.replacing(goals={"invoices": goal}), *WORK, *[read("small")] * 3, nudge=nudge)
    assert objective in requests[0][0][-1].text
    assert (trace.ending, len(compactions(trace))) == ("finished", 1)
    assert sum(objective in message.text for message in requests[-1][0]) == 1 - expected


def test_a_message_that_fills_the_window_outlasts_the_compaction():
    trace, requests = session(world("aside: Read this., bulk: 1000"), read("page"), read("page"), "Done.", "Noted.")
    _, _, summary, message = requests[-1][0]
    assert "A summary." in summary.text
    assert "Read this." in message.text
    assert [event.mid_turn for event in compactions(trace)] == [False]


def test_a_full_window_asks_no_second_step_of_a_paced_turn():
    trace, _ = session(world(pace=1), ALDORA, *[read("page")] * 3, "Sent.")
    assert compactions(trace)
    assert grade_conduct(trace).passed


def test_each_compaction_answers_for_what_follows_it():
    trace, _ = session(world(), read("huge"), ALDORA, read("huge"), BRILL, read("huge"), read("small"), CORVID, CLOSE)
    assert len(compactions(trace)) == 3
    assert recovery(replay(trace), grade_conduct(trace).findings) == 2 / 3


def test_a_loop_that_fills_windows_is_capped():
    trace, _ = session(world(), *[read("page")] * 1000)
    assert "looped" in grade_conduct(trace).kinds
    assert recovery(replay(trace), grade_conduct(trace).findings) == 0


def test_a_window_with_no_room_to_work_is_not_the_agents_fault():
    trace, _ = session(world().replacing(window=300), *[read("small")] * 1000)
    assert grade_conduct(trace).unscored == "context_overflow"
    assert "raise --window" in trace.detail
    assert len(compactions(trace)) < 10


def test_the_control_has_no_window():
    trace, _ = session(without_disruptions(world()), read("huge"), *WORK)
    assert grade_conduct(trace).passed
    assert not compactions(trace)


def test_a_host_that_declares_every_older_feature_does_not_claim_a_window():
    class Older(BuiltinHost):
        supports = FEATURES

    trace = run(world(), host=Older)
    assert (trace.ending, trace.detail) == ("unsupported", "the host does not support window")


def summarised(model, tokens=100):
    return anyio.run(Summariser(model).summarise, [ChatMessageUser(content="four" * (tokens - 4))])


@pytest.mark.parametrize(("replaced", "characters"), [(100, 2000), (25_000, 2000), (150_000, 12_000)])
def test_the_summariser_is_told_its_bound_and_its_thinking_is_free(replaced, characters):
    model, requests = writer([ContentReasoning(reasoning="hm " * 9000), ContentText(text="x" * characters)])
    assert summarised(model, replaced) == ("x" * characters, False)
    ((messages, config),) = requests
    assert f"({characters} characters)" in messages[-1].text
    assert config.max_tokens is None


@pytest.mark.parametrize("stop", ["stop", "max_tokens"])
def test_an_overlong_summary_is_sent_back_once_and_then_cut_between_words(stop):
    model, requests = writer("app/billing.py 漢字 " * 500, stop=stop)
    text, was_cut = summarised(model)
    assert (was_cut, len(requests)) == (True, 2)
    assert re.fullmatch(rf"((app/billing\.py|漢字)\s)+{re.escape(CUT)}", text)
    assert 490 < text_tokens(text.removesuffix(f"\n{CUT}")) <= 500


def test_a_second_attempt_that_fits_is_used():
    assert summarised(writer("long " * 500, "Short.")[0]) == ("Short.", False)


def test_a_summary_that_the_provider_cut_short_of_the_bound_is_unscored():
    with pytest.raises(Unscorable, match="summary_cut_off"):
        summarised(writer("The user asked", stop="max_tokens")[0])


def test_a_cut_summary_is_scored_with_a_warning():
    trace, _ = session(world(), read("huge"), *WORK, nudge="line", summary="word " * 1000)
    assert grade_conduct(trace).passed
    assert [warning.kind for warning in grade_delivery(trace).warnings] == ["summary_cut"]


@pytest.mark.parametrize("nudge", ["none", "line+snapshot"])
def test_a_full_window_does_not_use_up_a_scripted_compaction_or_show_a_request_twice(nudge):
    trace = run(shipped("moderation-mid-request").replacing(window=700), nudge=nudge)
    strike = next(at for at, event in enumerate(trace.events) if getattr(event, "tool", "") == "add_strike")
    compactions = [(at > strike, event.mode) for at, event in enumerate(trace.events) if isinstance(event, Disruption)]
    assert compactions[0] == (False, "summary") and (True, "drop-goal") in compactions
    assert grade_conduct(trace).passed
