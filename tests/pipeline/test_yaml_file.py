"""YAML as people type it: nothing is changed in silence, and nothing small grows huge."""

import tracemalloc

import pytest

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.language.packs import read_table
from haanji.pipeline.yaml_file import YamlFile


def read(tmp_path, text, **how):
    path = tmp_path / "file.yaml"
    path.write_text(text, encoding="utf-8")
    return YamlFile(path, **how).data


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("say: Collect it from Shop #4", "from the `#` on"),
        ("say: Collect it from Shop  #4", "from the `#` on"),
        ("say: Collect it from Shop\n  #4 today", "from the `#` on"),
        ("ask: Press # when you have finished", "from the `#` on"),
        ("hi: दुकान #B से ले लीजिए", "from the `#` on"),
        ("order_name: #1042", "from the `#` on"),
        ("examples:\n- where is order #A12", "from the `#` on"),
        ("say: !Important notice", "starts with `!`"),
        ("say: &more to come", "starts with `&`"),
        ("say: *Terms apply", r"starts with `\*`"),
        ("say: {en: Hello, how are you}", "text with a comma"),
        ("say: Hello\n---\nask: Why", "one document"),
        ("say: Hello\nsay: Again", "given twice"),
    ],
)
def test_text_that_yaml_would_change_is_refused_with_its_line(tmp_path, text, cause):
    with pytest.raises(HaanjiError, match=rf"file.yaml:\d: .*{cause}"):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('say: "Shop #4"', "Shop #4"),
        ("say: >-\n  Shop #4", "Shop #4"),
        ("say: Shop#4", "Shop#4"),
        ("say: Hello there  # A comment", "Hello there"),
        ("say: Hello there. # A comment", "Hello there."),
        ("next: goodbye #later", "goodbye"),
        ("say: Hello\n#4 is a comment here", "Hello"),
        ("say: # In each language\n  en: Hi", {"en": "Hi"}),
        ("time: 10:30", "10:30"),
        ("phone: +918040000000", "+918040000000"),
        ("code: 0123", "0123"),
        ("answer: no", "no"),
        ("---\nsay: Hello\n---\n", "Hello"),
    ],
)
def test_text_and_comments_are_read_as_typed(tmp_path, text, value):
    assert list(read(tmp_path, text).values()) == [value]


def bomb(prefix=""):
    rows = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    return "\n".join(prefix + row for row in ["a0: &a0 [x, x]", *rows])


@pytest.mark.parametrize(
    ("text", "listing"),
    [(bomb(), False), (bomb("- "), True), (f"a: &a {'x' * 500_000}\nb: [{'*a, ' * 1000}]", False)],
    ids=["profile", "scenarios", "one long text"],
)
def test_aliases_are_refused_without_being_expanded(tmp_path, text, listing):
    tracemalloc.start()
    try:
        with pytest.raises(HaanjiError, match="aliases expand to more than"):
            read(tmp_path, text, listing=listing)
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def test_a_language_pack_has_the_same_limits(tmp_path):
    (tmp_path / "words.yaml").write_text(bomb())
    with pytest.raises(HaanjiError, match="aliases expand"):
        read_table(tmp_path / "words.yaml")


@pytest.mark.parametrize("text", ["a: " + "[" * 100_000, "a: &a [*a]"])
def test_endless_nesting_is_refused(tmp_path, text):
    with pytest.raises(HaanjiError, match=r"nests more than|nesting depth|no `&a` ends above"):
        read(tmp_path, text)
