import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from followthrough.reports.data.arm import Arm, ArmHost, ArmModel, ArmPart, ArmSetting
from followthrough.reports.data.names import host_noun, short_names


def arm(host="builtin", model="openai/gpt-5", nudge="none", build="", digest="", temperature=None, **options):
    return Arm(
        ArmModel(model, (("temperature", temperature),) if temperature else ()),
        ArmHost(host, tuple(options.items()), build),
        ArmPart(nudge, build=digest),
        "short",
        ArmSetting(False, False, "", ""),
        True,
    )


def names(*arms):
    found = short_names(arms)
    return [found[each].text for each in arms]


@pytest.mark.parametrize(
    ("host", "name"),
    [
        ("builtin", "no nudge"),
        ("claude-code@2.1.358", "Claude Code 2.1.358"),
        ("codex@/home/me/src/my-fork/", "Codex (my-fork)"),
        ("command:python agent.py", "agent.py"),
        ("command:KEY=x /opt/venv/bin/python3.12 -u '/home/me/my code/agent.py' --config c.js", "agent.py"),
        ("command:uv run --with rich python -m team.coder --fast", "team.coder"),
        ("command:./bin/coder --plugin extra.py", "coder"),
        ("acp:npx -y @team/coder --acp", "@team/coder"),
        ("acp:my-agent --acp", "my-agent"),
        ("inspect:my_agents:summary", "summary"),
        ("profiles/team/strict.yaml", "strict.yaml"),
        ("agents.mine:make_host", "agents.mine"),
    ],
)
def test_an_arm_by_itself_is_named_by_its_agent(host, name):
    assert names(arm(host)) == [name]


@pytest.mark.parametrize(
    "expected",
    [
        {arm(): "no nudge", arm(nudge="line"): "line"},
        {arm(): "gpt-5", arm(model="openai-api/local/team/small"): "small"},
        {arm(): "openai/gpt-5", arm(model="azureai/gpt-5"): "azureai/gpt-5", arm(model="google/pro"): "pro"},
        {arm(): "gpt-5", arm(temperature="0"): "gpt-5 (temperature 0)"},
        {arm(): "built-in host · no nudge", arm("pi@1.10.0", nudge="pin"): "pi 1.10.0 · pin"},
        {
            arm(summariser="openai/mini"): "default summary prompt",
            arm(summariser="openai/mini", summary_prompt="short.txt", build="b+1"): "summary prompt short.txt",
        },
        {arm(): "own summaries", arm(summariser="openai/mini"): "summariser mini"},
        {arm("command:python /a/old/agent.py"): "old/agent.py", arm("command:python /a/new/agent.py"): "new/agent.py"},
        {
            arm("command:python a.py -v --mode trim"): "a.py --mode trim",
            arm("command:python a.py -v --mode sum"): "a.py --mode sum",
        },
        {arm("command:python a.py"): "a.py", arm("command:python a.py --fast"): "a.py --fast"},
        {arm("inspect:old:coder"): "old:coder", arm("inspect:new:coder"): "new:coder"},
        {arm(nudge="mine", digest="00001111"): "mine #1111", arm(nudge="mine", digest="00002222"): "mine #2222"},
    ],
)
def test_a_name_says_only_what_tells_arms_apart(expected):
    assert names(*expected) == list(expected.values())


def test_hosts_that_differ_by_an_option_are_called_by_that_option():
    assert host_noun([arm(), arm(summary_prompt="short.txt")]) == "summary prompt"
    assert host_noun([arm(), arm("pi@1.10.0")]) == "agent"


_TEXTS = st.lists(st.sampled_from(["a", "b", "/", " ", ".py", "python ", "-", "@", ":", "'", "none"]), max_size=5).map(
    "".join
)
_ARMS = st.builds(
    arm,
    host=st.tuples(st.sampled_from(["", "command:", "acp:", "inspect:"]), _TEXTS).map("".join),
    model=st.sampled_from(["x/a", "y/a", "z/x/a"]),
    nudge=st.sampled_from(["none", "no nudge"]),
    build=st.sampled_from(["11110000", "22220000"]),
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.sets(_ARMS, min_size=1, max_size=6))
def test_different_arms_never_share_a_name(arms):
    assert len(set(names(*arms))) == len(arms)
