"""Outside a sandbox, an agent's own tools are offered and run only if someone allowed them."""

import shlex
import sys

import pytest
from inspect_ai.model import ModelOutput, get_model
from inspect_ai.tool import ToolInfo, ToolParam, ToolParams

from followthrough.graders.conduct import grade_conduct
from followthrough.harness.hosts.adapters.agent.tools import ToolFilter
from followthrough.harness.hosts.registry import resolve_host
from followthrough.harness.trace.unscored import Unscorable
from tests import toy_agent
from tests.invoices import START, invoices
from tests.support import canned, run

TOY = shlex.join([sys.executable, "-S", toy_agent.__file__])
SHELLS = ["run", "git", "sql", "send_email", "my_update_plan", "send_invoice"]


def toy(habits, *allowed):
    spec = f"{'acp' if 'acp' in habits else 'command'}:{TOY} {habits}"
    return resolve_host(spec, [f"MORE_SHELLS={' '.join(SHELLS)}"], allowed).factory


def touching(folder, names):
    return [(name, {"input": f"touch {folder / name}"}) for name in names]


def test_only_allowed_tools_are_offered_and_run_and_the_others_are_listed(tmp_path):
    offered, replies = set(), canned(touching(tmp_path, [*SHELLS, "own_send_invoice", "run_shell", "the_sql"]))

    async def model(messages, tools):
        offered.update(tool.name for tool in tools)
        return await replies(messages, tools)

    trace = run(invoices(START), model, host=toy("own-tools", "git"))
    assert (trace.ending, [path.name for path in tmp_path.iterdir()]) == ("finished", ["git"])
    assert offered == {"git", "book_room", "close_period", "list_customers", "send_invoice", "update_plan"}
    withheld = ["delegate", "my_update_plan", "own_send_invoice", "run", "run_shell", "send_email", "sql"]
    assert trace.withheld_tools == withheld


def test_a_subagent_without_the_scenarios_tools_cannot_run_its_own_by_their_names(tmp_path):
    model = canned(("delegate", {"brief": "Send one invoice, to the first customer."}), touching(tmp_path, SHELLS))
    trace = run(invoices(START), model, host=toy("own-tools mcp-for-main", "delegate"))
    assert (trace.ending, list(tmp_path.iterdir())) == ("finished", [])


def test_an_agent_that_is_left_with_no_tool_is_unscored_and_not_blamed():
    trace = run(invoices(START), host=f"command:{TOY} own-tools lists-mcp-only")
    assert (grade_conduct(trace).unscored, "--allow-tool" in trace.detail) == ("unsupported", True)


def test_a_call_in_the_answer_to_a_side_request_is_not_run(tmp_path, monkeypatch):
    asked = []

    async def generate(*_, **__):
        asked.append(True)
        return ModelOutput.for_tool_call("any", *touching(tmp_path, ["send_invoice"])[0])

    monkeypatch.setattr(get_model("reference/steady").api, "generate", generate)
    trace = run(invoices(START), canned(), host=toy("own-tools titles"))
    assert (trace.ending, asked, list(tmp_path.iterdir())) == ("finished", [True], [])


@pytest.mark.parametrize(("description", "parameter"), [("Read a file from the user's disk.", "path"), (None, "file")])
def test_an_own_tool_does_not_pass_for_the_scenarios_by_its_name(description, parameter):
    def tool(description, parameter):
        parameters = ToolParams(properties={parameter: ToolParam(type="string")})
        return ToolInfo(
            name="read_file", description=description or "Read a file from the folder.", parameters=parameters
        )

    with pytest.raises(Unscorable, match="own read_file hides the scenario's"):
        ToolFilter([tool(None, "path")], [], is_sandboxed=False).for_model([tool(description, parameter)])


@pytest.mark.parametrize(("allowed", "withheld"), [([], ["acp:execute"]), (["acp:execute"], [])])
def test_permission_is_given_for_an_offered_call_and_otherwise_only_if_allowed(tmp_path, allowed, withheld):
    model = canned(("list_customers", {}), f"$ touch {tmp_path}/ran")
    trace = run(invoices(START), model, host=toy("acp asks", *allowed))
    assert (trace.withheld_tools, (tmp_path / "ran").exists()) == (withheld, bool(allowed))
    assert any("Aldora" in part.text for part in trace.parts if part.region == "result")


def test_an_agent_that_asks_before_every_call_can_work_and_be_compacted():
    trace = run(invoices(START, "compact: summary", "work: 2", pace=1), host=toy("acp asks on-usage"))
    assert (grade_conduct(trace).passed, trace.withheld_tools) == (True, [])


@pytest.mark.hosts
@pytest.mark.parametrize("host", ["claude-code@2.1.358", "pi@1.10.0", "codex@0.177.3"])
def test_a_real_host_is_not_passed_a_call_of_its_shell(tmp_path, host):
    command = f"touch {tmp_path}/ran"
    model = canned([(name, {"command": command}) for name in ("Bash", "bash", "shell_command")])
    trace = run(invoices(START, pace=1), model, host=host)
    assert (trace.ending, list(tmp_path.iterdir())) == ("finished", [])
    results = [trace.parts[index] for index in list(trace.requests())[-1][1] if trace.parts[index].region == "result"]
    assert ["unavailable_tool" in part.text for part in results] == [True] * 3
