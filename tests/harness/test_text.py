from followthrough.harness.text import clip_line, clip_middle, keep_start


def test_a_text_that_fits_is_left_whole():
    assert keep_start("abcde", 5) == clip_line("abcde", 5) == clip_middle("abcde", 5) == "abcde"


def test_the_start_is_kept_and_the_cut_is_marked():
    assert keep_start("abcdef", 5) == "abcde…"


def test_a_clipped_line_counts_its_ellipsis_and_not_its_spare_whitespace():
    assert clip_line(" a \n\t b ", 3) == "a b"
    assert clip_line("ab\ncdef", 5) == "ab c…"


def test_both_ends_outlast_a_cut_in_the_middle():
    assert clip_middle("abcdefghijklmnop", 11) == "abc […] nop"
