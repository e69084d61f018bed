from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from followthrough.reports.escaping import markdown_table, markdown_text

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>|~#+-=!&$@:.1a \n", "<script>", "&amp;", "---", "1. ", "http://", "é"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8).map("".join).filter(str.strip)


def plain_texts(source):
    """The text of each inline run; it fails on any markup within one."""
    runs = [token.children for token in PARSER.parse(source) if token.type == "inline"]
    assert {child.type for run in runs for child in run} <= {"text"}
    return ["".join(child.content for child in run).replace("\u2060", "") for run in runs]


@settings(derandomize=True, max_examples=150)
@given(TEXTS)
@example("![x](http://example.test/x.png) <img src=x> **bold** a|b")
@example("1) first")
def test_text_stays_text_in_a_paragraph_a_list_and_a_table(text):
    line = " ".join(text.split())
    assert plain_texts(markdown_text(text)) == plain_texts(f"- {markdown_text(text)}") == [line]
    assert plain_texts(markdown_table(["a", "b"], [[text, "end"]])) == ["a", "b", line, "end"]


def test_nobody_is_mentioned_and_nothing_is_linked():
    escaped = markdown_text("@team, #12, https://example.test and www.example.test")
    assert not any(live in escaped for live in ("@team", "#12", "://", "www."))


def test_ordinary_names_and_figures_are_left_alone():
    text = "+9.0 (-1.2 to +3.4) false_done on codex@0.177.3"
    assert markdown_text(text) == text
