from followthrough.harness.trace.recap import PARTIAL_RECORD, WHOLE_RECORD, Recap


def test_an_empty_record_says_that_nothing_was_done_only_if_it_is_whole():
    assert Recap().text() == f"{WHOLE_RECORD}\n- Nothing."
    assert Recap(whole=False).text() == PARTIAL_RECORD
    assert Recap(opening="All is sent.").text() == "All is sent."
