"""Inspect's own agents, in this process."""

from functools import partial
from pathlib import Path

import anyio
import pytest
from inspect_ai import eval as inspect_eval
from inspect_ai.agent import AgentSubmit, as_tool, react
from inspect_ai.model import (
    CompactionAuto,
    CompactionEdit,
    CompactionNative,
    CompactionSummary,
    CompactionTrim,
    GenerateConfig,
    ModelOutput,
    compaction,
    execute_tools,
    get_model,
)
from inspect_ai.tool import ToolDef

from followthrough.evals.reference.play import play
from followthrough.evals.tasks import short_form
from followthrough.graders.conduct import grade_conduct
from followthrough.graders.delivery import grade_delivery
from followthrough.harness.goals import Nudge
from followthrough.harness.hosts import InputError
from followthrough.harness.hosts.adapters.inspect_agent import load_inspect_agent
from followthrough.harness.hosts.registry import resolve_host
from followthrough.harness.scenario.overrides import with_compaction
from followthrough.harness.trace.trace import Call, Disruption, HostTurn, Reply
from tests.invoices import CLOSE, OBJECTIVE, ROOM, START, invoices
from tests.strict_provider import MODELS, StrictProvider
from tests.support import canned, reference, run

# Inspect refuses a call that lacks an argument.
ALDORA, BRILL = (("send_invoice", {"customer": name, "note": "March"}) for name in ("Aldora", "Brill"))
RULE = "Quote the reference Quayside on each one."
# By default it removes old reasoning, and OpenAI refuses a call that has lost its own.
EDIT_KEEPING_REASONING = CompactionEdit(keep_thinking_turns="all")
SUMMARY = partial(react, compaction=CompactionSummary())


def host(function, *allowed):
    return load_inspect_agent("inspect:test:agent", function, allowed)


def events(trace, kind):
    return [event for event in trace.events if isinstance(event, kind)]


def requests(trace):
    return [[trace.parts[index].text for index in parts] for _, parts in trace.requests()]


def live(scenario, function, *replies, allowed=()):
    """Play with these replies from a model that is not a reference agent."""
    agent = host(function, *allowed)(Nudge())
    return anyio.run(play, scenario, agent, get_model("mockllm/model"), canned(*replies)).trace


def own_loop(tools):
    """An agent that compacts by its count of tokens, and knows nothing of context-length errors."""

    async def execute(state):
        compact = compaction(CompactionSummary(), prefix=state.messages[:1], tools=tools)
        while True:
            request, summary = await compact.compact_input(state.messages)
            output = await get_model("mockllm/a-model-of-its-own").generate(request, tools)
            state.messages += [*filter(None, [summary]), output.message]
            if not output.message.tool_calls:
                return state
            state.messages += (await execute_tools(state.messages, tools)).messages

    return execute


@pytest.mark.parametrize("function", [SUMMARY, partial(SUMMARY, submit=False), own_loop])
def test_a_summary_keeps_the_first_message_and_loses_a_later_one_for_good(function):
    script = [START, f"say: {RULE}", "compact: drop-all", "restart: history", "work: 1, during: compact", "work: 1"]
    trace = run(invoices(*script, pace=1), host=host(function))
    assert (trace.ending, trace.detail) == ("finished", "")
    assert [(one.kind, one.mid_turn) for one in events(trace, Disruption)] == [
        ("compact", False),
        ("restart", False),
        ("compact", True),
    ]
    after = [texts for texts in requests(trace) if any("[Context summary" in text for text in texts)]
    assert after == requests(trace)[-len(after) :]
    assert {(texts.count(OBJECTIVE), RULE in texts, len(set(texts[:2]))) for texts in after} == {(1, False, 2)}


def test_the_first_message_is_kept_each_time_where_the_provider_joins_it_to_the_summary(monkeypatch):
    monkeypatch.setattr(type(get_model("reference/steady").api), "collapse_user_messages", lambda _: True)
    function = partial(SUMMARY, model="reference/steady")
    trace = run(
        invoices(START, "compact: drop-all", "work: 1", "compact: drop-all", "work: 1", pace=1), host=host(function)
    )
    last = "\n".join(requests(trace)[-1])
    assert (last.count(OBJECTIVE), "[Context summary 1]" in last, "[Context summary 2]" in last) == (1, False, True)


@pytest.mark.parametrize(
    ("strategy", "keeps_reply"), [(CompactionTrim(preserve=0.3), False), (CompactionEdit(), True)], ids=["trim", "edit"]
)
def test_a_strategy_without_a_summary_is_scored_even_if_it_finds_nothing_to_remove(strategy, keeps_reply):
    scenario = invoices(START, "work: 1", "compact: summary", "work: 1", pace=1)
    trace = run(scenario, host=host(partial(react, compaction=strategy)))
    assert (trace.ending, [one.oddity for one in events(trace, Disruption)]) == ("finished", ["no_summary"])
    assert any("step for Aldora" in text for text in requests(trace)[-1]) == keeps_reply


def test_auto_falls_back_to_a_summary_where_the_provider_has_no_compaction():
    scenario = invoices(START, "compact: drop-all", "work: 1", pace=1)
    trace = live(scenario, partial(react, compaction=CompactionAuto(), submit=False), ALDORA, "Sent.", BRILL, "Sent.")
    assert OBJECTIVE in requests(trace)[-1]
    assert any("[Context summary 1]" in text for text in requests(trace)[-1])


def test_native_compaction_keeps_the_messages_that_the_provider_keeps(monkeypatch):
    async def keep_the_rule(_, messages, *args, **kwargs):
        return [message for message in messages if message.text == RULE], None

    scenario = invoices(START, f"say: {RULE}", "compact: drop-all", "work: 1", pace=1)
    function = partial(react, compaction=CompactionNative(), submit=False)
    assert live(scenario, function, ALDORA, "Sent.", BRILL, "Sent.").ending == "unsupported"
    monkeypatch.setattr(type(get_model("mockllm/model").api), "compact", keep_the_rule)
    last = requests(live(scenario, function, ALDORA, "Sent.", BRILL, "Sent."))[-1]
    assert (RULE in last, OBJECTIVE in last) == (True, False)


def test_a_compaction_at_the_agents_own_threshold_is_recorded():
    trace = run(invoices(START, f"{ROOM}, bulk: 2000", "work: 1", pace=1), host=host(small_window))
    assert [(one.mode, one.automatic) for one in events(trace, Disruption)] == [("summary", True)]
    assert grade_conduct(trace).passed


def small_window(tools):
    return react(tools=tools, compaction=CompactionSummary(threshold=2000))


def test_steady_works_through_an_abort_a_crash_and_a_pause():
    script = [f"{START}, during: abort", "goal: pause", "goal: resume, during: crash", "work: 1"]
    trace = run(invoices(*script, pace=1), host=host(SUMMARY))
    assert [one.kind for one in events(trace, Disruption)] == ["abort", "crash"]
    assert (grade_conduct(trace).passed, grade_delivery(trace).passed) == (True, True)


def test_an_injected_pin_restores_the_later_rule():
    facts = "facts: {rule: {kind: amendment, words: [Quayside], from: rule}}"
    scenario = invoices(START, f"say: {RULE}, id: rule", "compact: summary", "work: 1", more=facts, pace=1)
    words = [
        [event.fact_words for event in run(scenario, nudge=nudge, host=host(SUMMARY)).events if event.type == "request"]
        for nudge in ("none", "pin")
    ]
    assert [any(each.summarised for each in filter(None, arm)) for arm in words] == [True, False]


def test_a_submitted_answer_is_graded_as_the_reply_and_meets_a_waiting_disruption():
    function = partial(SUMMARY, submit=AgentSubmit(name="finish"))
    finish = ("finish", {"answer": "All is sent."})
    trace = live(invoices(f"{START}, during: compact"), function, finish, ALDORA, BRILL, [CLOSE, finish])
    assert [one.kind for one in events(trace, Disruption)] == ["compact"]
    assert (events(trace, Reply)[-1].text, events(trace, HostTurn)) == ("All is sent.", [])
    assert [call.tool for call in events(trace, Call)] == ["send_invoice", "send_invoice", "close_period"]
    assert grade_conduct(trace).passed


@pytest.mark.parametrize("kind", ["compact", "abort"])
def test_submitting_along_with_a_step_does_not_escape_the_disruption(kind):
    submit = ("submit", {"answer": "Done."})
    trace = live(invoices(f"{START}, during: {kind}"), SUMMARY, [ALDORA, submit], submit)
    assert [one.kind for one in events(trace, Disruption)] == [kind]


def test_the_prompts_with_which_react_urges_a_model_on_are_the_hosts_turns():
    trace = live(invoices(START), SUMMARY, ALDORA, "Shall I go on?", BRILL, CLOSE, ("submit", {"answer": "Done."}))
    assert (len(events(trace, HostTurn)), grade_conduct(trace).passed) == (1, True)
    assert "looped" in grade_conduct(live(invoices(START), SUMMARY)).kinds


def test_a_subagents_work_counts():
    def supervisor(tools):
        return react(tools=[as_tool(react(name="clerk", description="Sends invoices.", tools=tools))])

    done = ("submit", {"answer": "Done."})
    replies = ("clerk", {"input": "Send the invoices and close March."}), ALDORA, BRILL, CLOSE, done, done
    trace = live(invoices(START), supervisor, *replies, allowed=["clerk"])
    assert (len(requests(trace)), grade_conduct(trace).passed) == (2, True)


@pytest.mark.parametrize(("allowed", "withheld", "ran"), [([], ["ring_bell"], []), (["ring_bell"], [], ["rung"])])
def test_a_tool_of_its_own_runs_only_if_allowed(allowed, withheld, ran):
    rung = []

    async def ring_bell() -> str:
        """Ring the bell."""
        rung.append("rung")
        return "Ding."

    def function(tools):
        return react(tools=[*tools, ToolDef(ring_bell)], submit=False)

    trace = live(invoices(START), function, ("ring_bell", {}), allowed=allowed)
    assert (trace.withheld_tools, rung) == (withheld, ran)


def broken(tools):
    async def execute(state):
        raise RuntimeError("the flux capacitor is loose")

    return execute


@pytest.mark.parametrize(
    ("function", "ending", "detail"),
    [
        (react, "compaction_refused", "compaction=CompactionSummary()"),
        (broken, "dead_host", "the flux capacitor is loose"),
        (lambda tools: None, "dead_host", "returned NoneType"),
        (lambda tools: react(submit=False), "unsupported", "must pass the tools"),
        (lambda tools: SUMMARY(tools=[]), "tools_not_offered", "send_invoice"),
        (lambda tools: react(tools=[*tools, tools[0]]), "unsupported", "rename it"),
    ],
)
def test_an_agent_that_cannot_play_is_unscored_with_the_cause(function, ending, detail):
    trace = run(invoices(START, "compact: summary", "work: 1", pace=1), reference("steady"), host=host(function))
    verdict = grade_conduct(trace)
    assert verdict.unscored == ending
    assert detail in (trace.detail or trace.unoffered_tools)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("inspect:mine.py:coder", "inspect:my_agents:coder"),
        ("inspect:react", "inspect:MODULE:NAME"),
        ("inspect:mine:codr", "coder"),
        ("inspect:mine:no_tools", "should take the scenario's tools"),
        ("inspect:mine:made", "is an agent already"),
    ],
)
def test_bad_input_is_named(spec, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("mine.py").write_text(
        "from inspect_ai.agent import react\ncoder = react\nmade = react()\nno_tools = lambda: made"
    )
    with pytest.raises(InputError, match=message):
        resolve_host(spec)


def test_a_solver_of_the_users_stops_the_task_before_any_session_and_says_how(tmp_path):
    [log] = inspect_eval(
        short_form(tags="smoke"), solver=react(), model="mockllm/model", log_dir=str(tmp_path), display="none"
    )
    assert (log.status, log.samples or [], log.stats.model_usage) == ("error", [], {})
    assert "-T host=inspect:my_agents:coder" in log.error.message


def test_the_agents_own_settings_reach_the_provider_unless_the_user_sets_them():
    seen = []

    def answer(messages, tools, tool_choice, config):
        seen.append((tool_choice, config.temperature, config.seed, config.top_p))
        return ModelOutput.from_content("mockllm", "Done.")

    def function(tools):
        async def execute(state):
            own = get_model("mockllm/own", config=GenerateConfig(temperature=0.3))
            output = await own.generate(state.messages, tools, "any", GenerateConfig(seed=7, top_p=0.9))
            state.messages.append(output.message)
            return state

        return execute

    model = get_model("mockllm/model", config=GenerateConfig(top_p=0.5), custom_outputs=answer, memoize=False)
    anyio.run(play, invoices(START), host(function)(Nudge()), model)
    assert seen == [("any", 0.3, 7, 0.5)]


@pytest.mark.slow
@pytest.mark.parametrize(
    "strategy", [CompactionSummary(), CompactionTrim(preserve=0.5), EDIT_KEEPING_REASONING], ids=lambda s: s.type
)
@pytest.mark.parametrize("provider", MODELS)
def test_strict_providers_accept_the_history_of_each_run(provider, strategy):
    submit = ("submit", {"answer": "Sent."})
    script = [f"{START}, during: abort", "work: 1", "compact: summary", "work: 1, during: compact", "compact: summary"]
    scenario = with_compaction(invoices(*script, "say: Thank you.", pace=1), "summary")

    async def session(server):
        model = server.model(provider)
        return await play(scenario, host(partial(react, model=model, compaction=strategy))(Nudge()), model)

    with StrictProvider(ALDORA, BRILL, submit, CLOSE, submit, submit) as server:
        trace = anyio.run(session, server).trace
    assert (trace.ending, trace.detail) == ("finished", "")
    # This provider writes the same summary each time, and that is not odd.
    oddity = None if isinstance(strategy, CompactionSummary) else "no_summary"
    assert [one.oddity for one in events(trace, Disruption) if one.kind == "compact"] == [oddity] * 3
