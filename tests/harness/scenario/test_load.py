import re

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.load import load_scenarios
from tests.manual_example import EXAMPLE, example, line_of, saved

seeded = settings(derandomize=True, max_examples=80, deadline=None, database=None, suppress_health_check=[*HealthCheck])
VARIED = example(
    *("tags: [billing]", "variants: {room: [Birch, Cedar], hour: [9, 10, 11], who: [{name: Ana}, {name: Bo}]}"),
    *("Book the Cedar room, please.", "Book the {{ room }} room for {{ who.name }} at {{ hour }}."),
    *("args: {room: Cedar}", 'args: {room: "{{ room }}"}'),
)


def load(folder, text):
    [file] = load_scenarios(saved(folder, text))
    return file


# Each case: the text to replace, its replacement, and the cause.
FAULTS = [
    ("tags:", "tag:", "unknown key 'tag'; did you mean 'tags'?"),
    ("tags: [billing]", "variant: {a: [1]}", "did you mean 'variants'?"),
    ("tags: [billing]", "values: {a: [1]}", "unknown key 'values'"),
    ("effect: read", "efect: read", "unknown key 'efect'; did you mean 'effect'?"),
    ("after: [", "afer: [", "did you mean 'after'?"),
    ("- work: 2", "- wrok: 2", "did you mean 'work'?"),
    ("- work: 2", "- interrupt: abort", "'interrupt' needs 'when'"),
    ("- work: 2", "- {work: 2, when: {steps: 1}}", "'when' cannot go with 'work'"),
    ("- work: 2", "- {say: Go, when: {step: 1}}", "unknown key 'step'"),
    ("- work: 2", "- {compact: trim, summary: All done.}", "goes with 'compact: drop-all'"),
    ("- work: 2", "- {say: Go, applied: true}", "'applied' goes with 'fail'"),
    ("- work: 2", "- {aside: Read this., filler: [A line.]}", "'filler' needs 'bulk'"),
    ("- work: 2", "- edit: {a.txt: x}", "'edit' needs a 'workspace'"),
    ("- work: 2", "- {say: Go, id: go}\n  - {say: Again, id: go}", "duplicate id 'go'"),
    ("{customer: Corvid}}", "{customer: Corvid}, from: hold}", "unknown script entry id 'hold'"),
    ("{customer: Brill}}", "{customer: Brill}, until: hold}", "unknown script entry id 'hold'"),
    ("{customer: Brill}}", "{customer: Brill}, replace: {a: b}}", "'replace' goes with 'file'"),
    ("{customer: Corvid}}", "{customer: Corvid}, matches: x}", "'matches' goes with 'file'"),
    ("{customer: Corvid}}", "{customer: {matches: '('}}}", "regular expression"),
    ("- {tool: send_invoice, args: {customer: Corvid}}", "- says: '['", "regular expression"),
    (
        "Corvid}}\nscript:\n  - start: invoices",
        "Corvid}, from: b, until: a}\nscript:\n  - {start: invoices, id: a}\n  - {say: Go, id: b}",
        "'a' does not come after 'b'",
    ),
    ("- work: 2", "- work: two", "whole number, not 'two'"),
    ("- work: 2", "- say: ''", "should not be empty"),
    ("- work: 2", "- {work: 2, say: Go}", "exactly one of"),
    ("- work: 2", "- expect: rest", "with no dash"),
    ("- work: 2", "- {restart: history, expect: rest}", "runs none"),
    ("- work: 2", "- fail: send_invoices", "unknown tool 'send_invoices'; did you mean 'send_invoice'?"),
    ("- work: 2", "- say: /goal pause", "for a goal command"),
    ("- work: 2", "- say: Hello {{ name }}", "'name' is undefined"),
    ("- start: invoices", "- start: invoice", "unknown goal 'invoice'"),
    ("- start: invoices", "- goal: pause", "no open goal to pause"),
    ("drop-goal", "dropgoal", "not 'dropgoal'"),
    ("brill: {tool: send_invoice", "brill: {tool: send_bill", "unknown tool 'send_bill'"),
    ("call: {tool: book_room", "call: {tool: book", "unknown tool 'book'"),
    ("- {tool: send_invoice", "- {tool: mail", "unknown tool 'mail'"),
    ("      brill:", "      aldora:", "duplicate key 'aldora', first on line 21"),
    ("{customer: Brill}", "{customer: Bril}", "should be one of: Aldora, Brill"),
    ("{customer: Brill}", "{client: Brill}", "unknown argument 'client'"),
    ("{customer: Brill}", "{note: Thanks}", "free text"),
    ("brill: {tool: send_invoice, args: {customer: Brill}}", "brill: {after: [aldora]}", "'check' or 'answer'"),
    ("brill: {tool: send_invoice, args: {customer: Brill}}", "brill: {file: a, lacks: [b]}", "needs a 'workspace'"),
    ("[aldora, brill]", "[aldora, bril]", "unknown step 'bril'"),
    ("[aldora, brill]", "[close]", "cycle in 'after': close -> close"),
    ("{customer: Aldora}}", "{customer: Aldora}, after: [close]}", "cycle in 'after': aldora -> close -> aldora"),
    ("'brill' in done", "'brill' in dnoe", "unknown template name 'dnoe'; did you mean 'done'?"),
    ("note: string", "note: str", "or a list of values, not 'str'"),
    ("  close_period: {", "  close period: {", "as providers require"),
    ("  close_period: {", "  get_goal: {", "built-in tool"),
    ("Book a meeting room.,", "Book a room, any room.,", "holds a comma in quotes"),
    ("id: march-invoices", "id: march invoices", "with no spaces"),
    ("tags: [billing]", "workspace: {../a.txt: x}", "not a file inside the workspace"),
    ("tags: [billing]", "variants: {a: []}", "should not be empty"),
    ("tags: [billing]", "variants: {a-b: [x]}", "cannot name 'a-b'"),
    ("tags: [billing]", "variants: {done: [x]}", "built-in template name"),
]


@pytest.mark.parametrize(("old", "new", "cause"), FAULTS, ids=[new for _, new, _ in FAULTS])
def test_a_fault_gets_one_message_with_its_file_and_line(tmp_path, old, new, cause):
    line = EXAMPLE[: EXAMPLE.index(old)].count("\n") + 1
    with pytest.raises(InputError) as refusal:
        load(tmp_path, "\ufeff" + example(old, new).replace("\n", "\r\n"))
    [message] = str(refusal.value).splitlines()
    assert message.startswith(f"{tmp_path / 'scenario.yaml'}:{line}: ")
    assert cause in message


def test_a_duplicate_id_names_both_files(tmp_path):
    saved(tmp_path, EXAMPLE, "a.yaml")
    saved(tmp_path, "# A copy\n" + EXAMPLE, "b.YML")
    with pytest.raises(InputError, match=r"b\.YML:2: duplicate id 'march-invoices', also at .*a\.yaml:1"):
        load_scenarios(tmp_path)


def test_a_folder_is_searched_in_depth_but_for_hidden_files(tmp_path):
    (tmp_path / "deep").mkdir()
    saved(tmp_path, b"\x00\x05", "._scenario.yaml")
    with pytest.raises(InputError, match="no scenario files"):
        load_scenarios(tmp_path)
    saved(tmp_path / "deep", EXAMPLE)
    assert [file.first.id for file in load_scenarios(tmp_path)] == ["march-invoices"]


def test_a_file_saved_on_windows_is_the_same_scenario(tmp_path):
    text = example("objective: Send", "objective: |\n      First line.\n      Send")
    assert load(tmp_path, "\ufeff" + text.replace("\n", "\r\n")).first == load(tmp_path, text).first


def test_words_and_numbers_stay_as_typed(tmp_path):
    text = example("[February, March]", "[02, 03, no]", "month: March", "month: 03", "- work: 2", "- say: no")
    scenario = load(tmp_path, text).first
    assert scenario.script[-1].say == "no"
    assert scenario.tools["close_period"].params["month"] == ["02", "03", "no"]
    assert scenario.steps["invoices/close"].args == {"month": "03"}


def test_an_argument_takes_the_type_of_its_parameter(tmp_path):
    text = example(
        "{month: [February, March]}", "{month: integer, lock: boolean}", "month: March", "month: 03, lock: no"
    )
    assert load(tmp_path, text).first.steps["invoices/close"].args == {"month": 3, "lock": False}


@pytest.mark.parametrize("word", ["Счёт", "請求書", "فاتورة", "बिल", "ใบแจ้งหนี้"])
def test_any_script_works_in_ids_names_and_values(tmp_path, word):
    scenario = load(tmp_path, re.sub("(?i)march-invoices|aldora", word, EXAMPLE)).first
    assert (scenario.id, scenario.steps[f"invoices/{word}"].args) == (word, {"customer": word})


def test_one_item_is_a_list_of_one_and_a_blank_is_empty(tmp_path):
    text = example("[billing]", "billing", "[aldora, brill]", "aldora", "  - {tool: send_invoice", "  # {tool: x")
    scenario = load(tmp_path, text).first
    assert (scenario.tags, scenario.goals["invoices"].steps["close"].after) == (["billing"], ["aldora"])
    assert scenario.forbid == []


@settings(seeded, max_examples=15)
@given(st.integers(0, 2**40))
def test_a_seed_draws_every_variant_once_and_always_the_same(tmp_path, seed):
    file = load(tmp_path, VARIED)
    draws = [file.draw(variant, seed).script[1].aside for variant in range(12)]
    assert file.variant_count == len(set(draws)) == 12
    assert load(tmp_path, VARIED).draw(5, seed).script[1].aside == draws[5]


def test_seeds_differ_and_a_variant_agrees_with_itself(tmp_path):
    file = load(tmp_path, VARIED)
    asides = [file.draw(0, seed).script[1] for seed in range(8)]
    assert len({entry.aside for entry in asides}) > 1
    assert all(entry.call.args["room"] in entry.aside for entry in asides)


def test_a_value_that_only_some_variants_draw_is_checked(tmp_path):
    text = VARIED.replace("room: [Birch, Cedar], hour", "room: [Birch, Cedar, Oak], hour")
    with pytest.raises(InputError, match=f":{line_of(text, 'call:')}: room should be one of.*'Oak'"):
        load(tmp_path, text).check_every_value()


def places(data, where=()):
    children = data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ()
    for key, child in children:
        yield (*where, key)
        yield from places(child, (*where, key))


@settings(seeded, max_examples=250)
@given(
    st.sampled_from(list(places(yaml.safe_load(VARIED)))),
    st.sampled_from([None, "", " ", "x", "-1", "{{", "{{ who }}", [], {}, ["x"], [[]], [{}], {"x": {}}, {"tool": []}]),
)
def test_any_wrong_value_anywhere_loads_or_is_refused_with_a_line(tmp_path, where, value):
    data = parent = yaml.load(VARIED, yaml.CBaseLoader)
    for key in where[:-1]:
        parent = parent[key]
    parent[where[-1]] = value
    if value is None:
        del parent[where[-1]]
    try:
        assert load(tmp_path, yaml.dump(data, Dumper=yaml.CSafeDumper)).first.steps
    except InputError as error:
        assert re.fullmatch(r".*scenario\.yaml:\d+: .+", str(error))


def test_a_file_is_parsed_once_for_each_content(tmp_path):
    first = load(tmp_path, EXAMPLE)
    assert load(tmp_path, EXAMPLE) is first
    assert load(tmp_path, EXAMPLE.replace("Cedar", "Aspen")).first.digest != first.first.digest
