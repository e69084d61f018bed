import random

import pytest

from followthrough.harness.goals import Archive, Nudge, notes_reminder
from followthrough.harness.goals.archive import EMPTY, MORE, NO_MATCH
from followthrough.harness.scenario.nudges import nudge_digest, resolve_nudge


@pytest.fixture(scope="module")
def archive():
    archive = Archive()
    archive.add("user", "Ship by sea:\n" + "\n".join(f"- order {number} for the shop" for number in range(3000)))
    archive.add("user", "Some changes.\nThese go by air after all:\n- order 9\n- order 8\n- order 7\n- order 17")
    archive.add("result of look_up", " ".join(f"Crate c{number} weighs {number * 7} kg." for number in range(3000)))
    archive.add("user", "東京の倉庫は閉鎖します")
    return archive


def test_one_query_finds_several_items_with_their_headings_in_order(archive):
    found = archive.search("the order 17, 2501 'C1234'?")
    wanted = ["Ship by sea:", "order 17 for", "order 2501 for", "by air after all:", "- order 17\n", "weighs 8638 kg"]
    places = [found.index(text) for text in wanted]
    assert places == sorted(places) and "order 170 " not in found and len(found) < 1500


def test_a_word_is_found_inside_text_that_has_no_spaces(archive):
    assert archive.search("倉庫") == "[message 4, user]\n東京の倉庫は閉鎖します\n"


def test_a_search_says_when_it_has_nothing_or_too_much(archive):
    assert (Archive().search("x"), archive.search("zebra"), archive.search(" ? ")) == (EMPTY, NO_MATCH, NO_MATCH)
    assert archive.search("shop").endswith(MORE)


def test_a_result_never_passes_its_bound():
    rng, archive = random.Random(0), Archive()
    words = ["a", "b:", "#", "(", "\n", "\n", ". ", "x" * 900, *(f"w{number}" for number in range(200))]
    for _ in range(20):
        archive.add("user", " ".join(rng.choices(words, k=rng.randrange(600))))
    for _ in range(50):
        bound = rng.randrange(1000, 7000)
        assert len(archive.search(" ".join(rng.choices(words, k=rng.randrange(40))), bound)) <= bound


def test_a_long_list_of_notes_names_the_newest():
    text = notes_reminder(Nudge(frozenset({"notes"})), [f"{number}.md" for number in range(60)])
    assert "- 59.md" in text and "- 9.md" not in text and "10 older files" in text


def test_stored_runs_still_know_the_older_nudges():
    assert [nudge_digest(resolve_nudge(name)) for name in ("none", "pin")] == ["45f97e85ccbbe459", "d7e638553c2ee606"]
