import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.yamlfile import MAX_BYTES, MAX_DEPTH, read_yaml
from tests.manual_example import saved

seeded = settings(derandomize=True, max_examples=40, deadline=None, database=None, suppress_health_check=[*HealthCheck])
texts = st.text(max_size=12).filter(lambda text: text != "<<")
trees = st.recursive(
    texts, lambda tree: st.lists(tree, max_size=3) | st.dictionaries(texts, tree, max_size=3), max_leaves=6
)


@pytest.mark.parametrize(
    "typed", ["no", "On", "03", "1.10", "1e3", "0x1F", "12:30", "2026-03-01", "null", "~", "=", "はい"]
)
def test_a_value_stays_as_typed(tmp_path, typed):
    assert read_yaml(saved(tmp_path, f"{typed}: {typed}\n")).data == {typed: typed}


@seeded
@given(
    st.dictionaries(texts, trees, min_size=1, max_size=3),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.booleans(),
    st.booleans(),
)
def test_what_a_yaml_writer_saves_is_read_back(tmp_path, data, newline, bom, flow):
    ascii_only = any(char in repr(data) for char in ("\\x85", "\\u2028", "\\u2029"))
    text = yaml.safe_dump(data, allow_unicode=not ascii_only, default_flow_style=flow, default_style='"')
    assert read_yaml(saved(tmp_path, "\ufeff" * bom + text.replace("\n", newline))).data == data


@seeded
@given(
    st.binary(max_size=40) | st.lists(st.sampled_from([*"[]{}:,-?&*!|>'\"#%\t\n a", ": ", "<<", "---"])).map("".join)
)
def test_any_content_is_read_or_refused_with_a_line(tmp_path, content):
    path = saved(tmp_path, content)
    try:
        assert isinstance(read_yaml(path).data, str | list | dict)
    except InputError as error:
        assert str(error).removeprefix(f"{path}:").partition(":")[0].isdecimal()


def test_aliases_and_merges_work_and_own_keys_win(tmp_path):
    data = read_yaml(saved(tmp_path, "a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}\nc: *a\n---\n")).data
    assert (data["b"], data["c"]) == ({"x": "1", "y": "3"}, {"x": "1", "y": "2"})


def test_a_comment_is_a_comment(tmp_path):
    assert read_yaml(saved(tmp_path, "a: two words # 2 of them\nb: 'no #2'\n")).data == {"a": "two words", "b": "no #2"}


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 25))
CHAIN = "a0: &a0 x\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 50))
REFUSED = {
    "duplicate key": ("a:\n  b: 1\n  'b': 2\n", 3, "duplicate key 'b', first on line 2"),
    "duplicate key, CRLF": ("\ufeffa: 1\r\n\r\na: 2\r\n", 3, "duplicate key 'a', first on line 1"),
    "tab": ("a:\n\tb: 1\n", 2, "not tabs"),
    "no-break space": ("a:\n\u00a0\u00a0b: 1\n", 2, "no-break"),
    "no-break space after a key": ("a:\u00a01\nb: 2\n", 2, "no-break"),
    "pasted with its fence": ("```yaml\na: 1\n```\n", 1, "Markdown fence"),
    "colon in text": ("a: 1\nb: Note: this\n", 2, "in quotes"),
    "number sign in text": ("a: 1\nb: Schließe Ticket #42\n", 2, "starts a comment"),
    "bare template": ("a: {{ b }}\n", 1, "in quotes"),
    "python tag": ("a: !!python/name:os.getcwd\n", 1, "is not allowed"),
    "two documents": ("a: 1\n---\nb: 2\n", 3, "second YAML document"),
    "empty": ("# nothing\n", 1, "empty"),
    "windows-1252": ("a: 1\nb: café\n".encode("cp1252"), 2, "UTF-8"),
    "utf-16": ("a: 1\n".encode("utf-16"), 1, "UTF-8"),
    "control character": ("é: ü\nb: \x00\n", 2, "control characters"),
    "too large": ("a: " + "x" * MAX_BYTES, 1, "1 MB"),
    "too deep": ("[" * 500_000, 1, f"{MAX_DEPTH} levels"),
    "too deep through aliases": (CHAIN, MAX_DEPTH + 1, f"{MAX_DEPTH} levels"),
    "alias bomb": (BOMB, 6, "aliases"),
    "long text repeated": (f"a: &a {'x' * 900_000}\nb: [*a, *a]\n", 2, "aliases"),
    "alias inside itself": ("a: &a [*a]\n", 1, "alias *a"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_file_is_refused_with_its_line_and_cause(tmp_path, case):
    content, line, cause = REFUSED[case]
    path = saved(tmp_path, content)
    with pytest.raises(InputError) as refusal:
        read_yaml(path)
    assert str(refusal.value).startswith(f"{path}:{line}: ")
    assert cause in str(refusal.value)


def test_a_file_at_the_size_limit_is_read(tmp_path):
    assert len(read_yaml(saved(tmp_path, "a: " + "x" * (MAX_BYTES - 3))).data["a"]) == MAX_BYTES - 3
