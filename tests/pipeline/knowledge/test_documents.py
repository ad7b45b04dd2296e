"""Files as passages, and what is said of those that cannot be read."""

import io
import json
import random
from zipfile import ZIP_DEFLATED, ZipFile

import pypdfium2
import pytest
from PIL import Image

from haanji.pipeline.knowledge.documents import read_folder
from haanji.pipeline.knowledge.pdf_scripts import is_garbled
from tests.pipeline.knowledge.pdfs import Book, typeset
from tests.support import ROOT

ENTRIES = [(["Do you deliver?"], "Yes, within the city."), (["Is there parking?"], "Behind the shop.")]
FAQS = {
    "headings.md": "# Help\n## Do you deliver?\nYes, *within* the\ncity.\n"
    "## Is there parking?\nBehind the shop.",
    "bold.md": "---\ntitle: x\n---\n**Do you deliver?**\nYes, within the city.\n\n<!-- a > b -->\n\n"
    "1. **Is there parking?**\n   Behind the [shop](http://shop.example)",
    "table.md": "|Question|Answer|\n|-|-|\n|Do you deliver?|Yes, within the city.|\n"
    "|Is there parking?|Behind the shop.|",
    "folded.md": "<details><summary>Do you deliver?</summary>\nYes, within the city.\n</details>\n\n"
    "<details><summary>Is there parking?</summary>\n\nBehind the shop.\n</details>",
    "marked.TXT": "\ufeffQ1. Do you\r\ndeliver?\r\nA: Yes, within the city.\r\n"
    "Q: Is there parking?\r\nAns. Behind the shop.",
    "one-line.txt": "Q: Do you deliver? A: Yes, within the city.\nQ: Is there parking? A: Behind the shop.",
    "plain.txt": "Do you deliver?\nYes, within the city.\n\nIs there parking?\n\nBehind the shop\n",
    "short.txt": "Do you deliver?\n\nYes, within the city\n\nIs there parking?\n\nBehind the shop\n\n",
    "page.html": "<title>x</title><nav><a>Home</a></nav><script>a()</script><h2>Do you <i>deliver</i>?</h2>"
    "<p>Yes, within\nthe city.<!-- note --><dl><dt>Is there parking?<dd>Behind the <a href=x>shop</a>.</dl>",
    "table.htm": "<table><tr><td>Question<td>Answer<tr><td>Do you deliver?<td>Yes, within the city."
    "<tr><td>Is there parking?<td>Behind the shop.</table>",
    "list.json": json.dumps({"faqs": [{"Question": q[0], "Answer": a, "id": 1} for q, a in ENTRIES]}),
    "map.json": json.dumps({"Unanswered?": None} | {q[0]: a for q, a in ENTRIES}),
}


def read(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_folder(folder, 60)


def word(paragraphs):
    """The least that a Word document holds. A paragraph that starts with `*` is bold."""
    body = "".join(
        f"<w:p><w:r>{'<w:rPr><w:b/></w:rPr>' * text.startswith('*')}<w:t>{text.lstrip('*')}</w:t></w:r></w:p>"
        for text in paragraphs
    )
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with ZipFile(saved := io.BytesIO(), "w", ZIP_DEFLATED) as parts:
        parts.writestr(
            "word/document.xml", f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>'
        )
    return saved.getvalue()


def scan(book, stamp=""):
    book.add_page()
    book.image(Image.new("L", (210, 297), 200), 0, 0, 210, 297)
    book.set_font("Helvetica")
    book.text(10, 10, stamp)
    return bytes(book.output())


def no_pages(tmp_path):
    pypdfium2.PdfDocument.new().save(path := tmp_path / ".none")
    return path.read_bytes()


@pytest.mark.parametrize("name", FAQS)
def test_an_faq_reads_the_same_however_it_is_written(tmp_path, name):
    assert [(chunk.questions, chunk.text) for chunk in read(tmp_path, {name: FAQS[name]}).chunks] == ENTRIES


def test_a_word_document_keeps_its_headings_and_short_answers(tmp_path):
    document = word(["*Visiting", "*Is there parking?", "*Yes", "*Hours", "We open at nine."])
    chunks = read(tmp_path, {"help.docx": document}).chunks
    assert [chunk.whole for chunk in chunks] == [
        "Visiting: Is there parking? Yes.",
        "Hours: We open at nine.",
    ]


def test_a_list_of_short_lines_loses_none(tmp_path):
    chunks = read(tmp_path, {"menu.txt": "We serve:\n\nPaneer tikka\n\nDal makhani\n\nNaan"}).chunks
    assert [chunk.text for chunk in chunks] == ["We serve: Paneer tikka. Dal makhani. Naan."]


@pytest.mark.parametrize(
    ("text", "garbled"),
    [
        ("डिलीवरी में कितने दिन लगते हैं", False),
        ("िडलीवरी में िकतने िदन लगते हैं", True),
        ("a\ufffd b\ufffd c\ufffd", True),
    ],
)
def test_letters_stored_in_drawing_order_are_noticed(text, garbled):
    assert is_garbled(text) == garbled


def test_records_keep_their_names(tmp_path):
    shops = [{"name": "Pune", "opens_at": "9 am", "lift": False}, {"name": "Agra", "floors": [1, 2]}]
    chunks = read(tmp_path, {"shops.json": json.dumps(shops)}).chunks
    assert [chunk.whole for chunk in chunks] == ["Pune: opens at: 9 am, lift: no.", "Agra: floors: 1, 2."]


def test_a_pdf_keeps_headings_and_pages_and_loses_its_page_numbers(tmp_path):
    book = typeset("# Soup\n## Method\n" + "Stir it well.\n" * 40 + "# Tea\nBoil water.")
    chunks = read(tmp_path, {"book.pdf": bytes(book.output())}).chunks
    assert {(chunk.page, *chunk.headings) for chunk in chunks} == {
        (1, "Soup", "Method"),
        (2, "Soup", "Method"),
        (3, "Tea"),
    }
    assert " ".join(chunk.text for chunk in chunks) == "Stir it well. " * 40 + "Boil water."


def test_a_pdf_loses_its_contents_list_and_running_header_but_not_a_repeated_line(tmp_path, monkeypatch):
    def header(book):
        book.set_font("Helvetica", size=9)
        book.text(10, 5, f"Draft, sheet {book.page}")

    monkeypatch.setattr(Book, "header", header)
    book = typeset("A Book\nTea . . . . . . . . 2\nEnjoy.\n# Tea\nBoil.\nStir.\nEnjoy.")
    chunks = read(tmp_path, {"book.pdf": bytes(book.output())}).chunks
    assert [chunk.text for chunk in chunks] == ["A Book. Enjoy.", "Boil. Stir. Enjoy."]


def test_the_bundled_cookbook_is_its_source_typeset(tmp_path):
    folder = ROOT / "profiles" / "recipe-coach"
    source = read(tmp_path, {"cookbook.md": (folder / "cookbook.md").read_bytes()}).chunks
    assert [chunk.whole for chunk in read_folder(folder / "knowledge", 60).chunks] == [
        chunk.whole for chunk in source
    ]


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("scan.pdf", lambda _: scan(typeset("")), "is scanned"),
        ("stamped.pdf", lambda _: scan(typeset(""), "Scanned with a phone"), "is scanned"),
        ("locked.pdf", lambda _: bytes(typeset("Secret.", password="pw").output()), "is encrypted"),
        ("blank.pdf", lambda _: bytes(typeset("").output()), "is empty"),
        ("no-pages.pdf", no_pages, "is empty"),
        ("nothing.pdf", lambda _: b"", "is empty"),
        ("page.pdf", lambda _: b"<html>Not found</html>", "is not a PDF"),
        ("menu.docx", lambda _: b"x", "is not a Word document"),
        ("huge.docx", lambda _: word(["x" * 21_000_000]), "larger than the limit"),
        ("menu.doc", lambda _: b"x", "left out"),
        ("wide.txt", lambda _: "Hello".encode("utf-16"), "not UTF-8"),
        ("comma.json", lambda _: b'[\n{"a": 1,}]', ":2: this is not JSON"),
        ("deep.json", lambda _: b"[" * 100_000, "nests too deeply"),
    ],
)
def test_a_bad_file_is_named_with_its_cause_and_the_rest_are_used(tmp_path, name, make, cause):
    found = read(tmp_path, {name: make(tmp_path), "good.txt": "We open at nine."})
    (problem,) = found.problems
    assert problem.startswith(str(tmp_path / name)) and cause in problem.removeprefix(str(tmp_path / name))
    assert [chunk.text for chunk in found.chunks] == ["We open at nine."]


def test_what_is_left_out_is_noted(tmp_path):
    files = {
        "part.pdf": scan(typeset("We open at nine.")),
        "no-copying.pdf": bytes(typeset("We close at six.", password="").output()),
        **dict.fromkeys(["menu.png", ".DS_Store", "Thumbs.db"], b"x"),
    }
    found = read(tmp_path, files)
    assert (len(found.chunks), found.problems) == (2, [])
    assert "menu.png: left out" in found.notes[0] and found.notes[1].endswith("left out: 2")


@pytest.mark.parametrize("seed", range(5))
def test_passages_are_short_and_lose_no_word(tmp_path, seed):
    chance = random.Random(seed)
    ends = chance.choices(["", ".", ".\n\n"], [200, 4, 1], k=2000)
    text = " ".join(f"w{n}x{end}" for n, end in enumerate(ends)) + " end."
    chunks = read(tmp_path, {"long.txt": text}).chunks
    assert max(len(chunk.text.split()) for chunk in chunks) <= 60
    assert [word for chunk in chunks for word in chunk.text.split()] == text.split()


@pytest.mark.parametrize("name", [*FAQS, "book.pdf"])
def test_a_damaged_file_never_raises(tmp_path, name):
    chance = random.Random(name)
    whole = FAQS[name].encode() if name in FAQS else bytes(typeset("# Tea\nBoil water.").output())
    for _ in range(30):
        damaged = bytearray(whole)
        for _ in range(3):
            damaged[chance.randrange(len(damaged))] = chance.choice(b'#|?"[]{}<>\n 0\\')
        found = read(tmp_path, {name: damaged})
        assert found.chunks or found.problems
