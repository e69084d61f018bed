import pytest
from inspect_ai.model import ModelConfig

from followthrough.reports.data.arm import read_arm
from followthrough.reports.data.logs import find_logs, read_headers
from tests.reports.made_logs import write_log


@pytest.fixture
def arm(tmp_path):
    def made(**options):
        (log,), _ = read_headers(find_logs(write_log(tmp_path, {"a": 1}, **options)))
        return read_arm(log)

    return made


def with_summariser(log):
    log.eval.model_roles = {"summariser": ModelConfig(model="y/small", args={"api_key": "made-up"})}


def test_the_label_that_acceptances_store_keeps_its_form(arm):
    model = {"model": "x/m", "model_args": {"rate": 0.5}, "actions": "json"}
    host = {"host": "codex@1", "goal_tools": "off", "summary_prompt": "p.txt", "edit": with_summariser}
    assert arm(**model, **host, nudge="line", takeover=True, compaction="trim", window=900).label == (
        "x/m (actions=json, rate=0.5) · codex@1 (goal_tools=off, summariser=y/small, summary_prompt=p.txt) · "
        "line · short · takeover, compaction=trim, window=900"
    )


@pytest.mark.parametrize(
    ("change", "is_same"),
    [
        ({"host": "codex@2", "host_build": "b2"}, True),
        ({"summary_prompt": "p.txt", "edit": with_summariser}, True),
        ({"model_args": {"rate": 0.5}}, True),
        ({"nudge_digest": "edited"}, True),
        ({"goal_tools": "off"}, False),
        ({"host": "other@1"}, False),
        ({"window": 900}, False),
    ],
)
def test_a_lineage_lasts_through_new_versions_and_options_of_an_arm(arm, change, is_same):
    before, after = arm(host="codex@1"), arm(**({"host": "codex@1"} | change))
    assert before != after
    assert (before.lineage == after.lineage) == is_same


def test_text_in_an_option_is_not_taken_for_another_option(arm):
    assert arm(actions="json").model.uses_json_actions
    assert not arm(model_args={"hint": "actions=json"}).model.uses_json_actions
