import pytest

from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.load import load_scenarios
from tests.manual_example import EXAMPLE, example, line_of


def copy_of(folder, base, text="id: copy\nlike: base.yaml\ntags: [wide]\n"):
    (folder / "base.yaml").write_text(base)
    (folder / "copy.yaml").write_text(text)
    return load_scenarios(folder / "copy.yaml")[0].first


def test_its_own_keys_replace_those_of_the_other_file(tmp_path):
    copy = copy_of(tmp_path, EXAMPLE)
    base = load_scenarios(tmp_path / "base.yaml")[0].first
    assert copy.model_dump() == base.model_dump() | {"id": "copy", "tags": ["wide"]}


def test_an_edit_of_the_other_file_is_seen(tmp_path):
    before = copy_of(tmp_path, EXAMPLE)
    assert copy_of(tmp_path, example("room, please", "room, thanks")).digest != before.digest


def test_a_fault_is_placed_in_the_file_that_has_it(tmp_path):
    faulty = example("effect: read", "efect: read")
    with pytest.raises(InputError, match=rf"base\.yaml:{line_of(faulty, 'efect')}: unknown key"):
        copy_of(tmp_path, faulty)
    with pytest.raises(InputError, match=r"copy\.yaml:3: unknown key"):
        copy_of(tmp_path, EXAMPLE, "id: copy\nlike: base.yaml\ntag: [wide]\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("like: gone.yaml\nid: copy", "in the same folder, not 'gone.yaml'"),
        ("like: ../base.yaml\nid: copy", "in the same folder"),
        ("like: [base.yaml]\nid: copy", "in the same folder"),
        ("like: copy.yaml\nid: copy", "no 'like' of its own"),
        ("like: base.yaml", "its own 'id'"),
    ],
)
def test_a_bad_like_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"copy\.yaml:1: .*{cause}"):
        copy_of(tmp_path, EXAMPLE, text)
