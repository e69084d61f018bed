import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from followthrough.harness.privacy.masking import CUT, MASK, Masker, excerpt, masked
from tests.harness.privacy.samples import HEX, ORDINARY, PASSWORD_PLACES, PASSWORDS, TOKENS


def shows(text, secret):
    return secret[:5] in text or secret[-5:] in text


@pytest.mark.parametrize("place", PASSWORD_PLACES)
def test_a_password_is_masked_by_its_place(place):
    for password in PASSWORDS:
        shown = masked(place.replace("@@", password, 1))
        assert MASK in shown and not shows(shown, password)


@pytest.mark.parametrize(("place", "secret"), TOKENS, ids=[place for place, _ in TOKENS])
def test_no_cut_shows_part_of_a_secret(place, secret):
    whole = f"{'wörd ' * 30}\n{place.replace('@@', secret, 1)}\n{'wörd ' * 30}"
    assert MASK in masked(whole) and masked(whole).startswith("wörd " * 30)
    masker = Masker([whole])
    for room in range(130, len(whole) + 2, 3):
        assert not shows(masker.excerpt(whole, room), secret), room
        assert not shows(masker.excerpt(whole, room, ending=True), secret), room


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_left_alone(text):
    assert masked(text) == text


def test_only_the_value_is_masked():
    assert masked("İ mysql -u root -phunter22 shop") == f"İ mysql -u root -p{MASK} shop"
    assert masked(f"é shpat_{HEX[:32]} é") == f"é {MASK} é"


def test_a_part_of_a_text_is_masked_as_in_the_whole():
    whole = "The password is:\nplumtrombone\nNever show it."
    assert Masker([whole]).quote("plumtrombone\nNever show it.", whole, 100) == f"{MASK}\nNever show it."


@pytest.mark.parametrize("text", ["设置" * 500, "/a-long/path" * 100])
def test_text_without_spaces_is_still_shown_in_part(text):
    assert excerpt(text, 100).startswith(text[:100])
    assert excerpt(text, 100, ending=True) == text[:50] + CUT + text[-50:]


PIECES = st.sampled_from([*"\"'`\\:=,|<>(){}\n\t -", "password", "API_KEY", "token", " is ", "hunter22", "é", "\ud800"])


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(PIECES, max_size=20).map("".join))
def test_masking_only_removes(text):
    position = 0
    for part in masked(text).split(MASK):
        position = text.index(part, position) + len(part)
