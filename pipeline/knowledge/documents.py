"""A `knowledge/` folder as short passages. A file that cannot be read is reported, and the rest are used."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.knowledge.blocks import Block, Markers, settle_headings
from haanji.pipeline.language.word_lists import word_lists
from haanji.pipeline.profile.profile import Profile

MAX_PDF_BYTES = 500_000_000
MAX_PASSAGES = 100_000
KINDS = (".pdf", ".md", ".markdown", ".txt", ".json", ".docx", ".html", ".htm")
_OTHER_DOCUMENTS = ".doc .rtf .odt .pages .epub .mht .mhtml .csv .xls .xlsx .ods .ppt .pptx .gdoc"
_CLUTTER = ("thumbs.db", "desktop.ini")
_SENTENCE_END = re.compile(r"(?<=[.!?।])\s+")


@dataclass(frozen=True, slots=True)
class Chunk:
    file: str
    page: int
    headings: list[str]
    """The nearest two above it."""
    questions: list[str]
    """The wordings of the question that it answers, in an FAQ."""
    text: str

    @property
    def whole(self) -> str:
        return " ".join([*(f"{heading}:" for heading in self.headings), *self.questions, self.text])

    @property
    def views(self) -> list[str]:
        """The texts that are embedded: callers' words are more like an FAQ's question than its answer."""
        return [self.whole, *self.questions]


@dataclass(slots=True)
class Documents:
    chunks: list[Chunk] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Files that could not be used, each as `file: cause`."""
    notes: list[str] = field(default_factory=list)


def folder_of(profile: Profile) -> Path:
    return profile.file("knowledge")


def files_in(folder: Path) -> list[Path]:
    def wanted(path: Path) -> bool:
        hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(folder).parts)
        # A browser saves a page's scripts and advertisements beside it, in `NAME_files`.
        page = path.parent.with_name(path.parent.name.removesuffix("_files"))
        hidden |= page != path.parent and any(Path(f"{page}{kind}").exists() for kind in (".html", ".htm"))
        return not (hidden or path.name.lower() in _CLUTTER) and (path.is_file() or not path.exists())

    return sorted(filter(wanted, folder.rglob("*")))


def fingerprint(folder: Path) -> str:
    """Of names and content, not times, which a copy or a checkout changes."""
    total = hashlib.sha256()
    for path in files_in(folder):
        total.update(bytes(path) + b"\0")
        try:
            if path.suffix.lower() in KINDS and path.stat().st_size <= MAX_PDF_BYTES:
                with path.open("rb") as file:
                    total.update(hashlib.file_digest(file, "sha256").digest())
        except OSError:
            total.update(b"unreadable")
    return total.hexdigest()


def read_folder(folder: Path, most_words: int, languages: Path | None = None) -> Documents:
    """Blocks. PDFium is not thread-safe, so run only one at a time. `languages` are a profile's own."""
    found, markers = Documents(), Markers(word_lists("knowledge", languages))
    for path in files_in(folder):
        if path.suffix.lower() not in KINDS:
            told = found.problems if path.suffix.lower() in _OTHER_DOCUMENTS.split() else found.notes
            told.append(
                f"{path}: left out, as only PDF, Word (.docx), HTML, Markdown, text and JSON are read"
            )
            continue
        try:
            name = path.relative_to(folder).as_posix()
            chunks = list(_chunks(name, settle_headings(_blocks(path, markers, found.notes)), most_words))
            if not chunks:
                raise HaanjiError(f"{path}: the file is empty: it has no text to answer from")
            if len(found.chunks) + len(chunks) > MAX_PASSAGES:
                raise HaanjiError(f"{path}: it takes the folder past the limit of {MAX_PASSAGES:,} passages")
            found.chunks += chunks
        except HaanjiError as error:
            found.problems.append(str(error))
        except OSError as error:
            found.problems.append(f"{path}: {error.strerror}")
    return found


def _blocks(path: Path, markers: Markers, notes: list[str]) -> Iterable[Block]:
    kind, size = path.suffix.lower(), path.stat().st_size
    if not size:
        return ()
    if kind == ".pdf":
        if size > MAX_PDF_BYTES:
            raise HaanjiError(f"{path}: the file is larger than the limit of {MAX_PDF_BYTES:,} bytes")
        from haanji.pipeline.knowledge.pdf import read_pdf

        return read_pdf(path, markers, notes)
    if kind in (".docx", ".html", ".htm"):
        from haanji.pipeline.knowledge.web_pages import read_html, read_word

        return (read_word if kind == ".docx" else read_html)(path, markers)
    from haanji.pipeline.knowledge.formats import read_json, read_markdown, read_plain

    return {".json": read_json, ".txt": read_plain}.get(kind, read_markdown)(path, markers)


def _chunks(file: str, blocks: Iterable[Block], most_words: int) -> Iterator[Chunk]:
    """No passage crosses a heading or a page, so that its citation is exact."""
    above: list[Block] = []
    questions: list[str] = []
    answered = False
    for (kind, page), run in groupby(blocks, lambda block: (block.kind, block.page)):
        if kind == "heading":
            questions = []
            for block in run:
                above = [*(one for one in above if one.level < block.level), block]
        elif kind == "question":
            questions = ([] if answered else questions) + [block.text for block in run if block.text]
        else:
            headings = [block.text for block in above if block.text][-2:]
            sentences = [one for block in run for one in _SENTENCE_END.split(block.text)]
            for text in _packed(sentences, most_words * (2 if questions else 1)):  # An answer is said whole.
                yield Chunk(file, page, headings, questions[-20:], text)
        answered = kind == "text"


def _packed(sentences: list[str], most_words: int) -> Iterator[str]:
    """Whole sentences where they fit, in passages of about one length."""
    split = [sentence.split() for sentence in sentences]
    total = sum(map(len, split))
    even = total / max(1, -(-total // most_words))
    held: list[str] = []
    for words in split:
        for start in range(0, len(words), most_words):
            piece = words[start : start + most_words]
            if held and (len(held) >= even or len(held) + len(piece) > most_words):
                yield " ".join(held)
                held = []
            held += piece
    if held:
        yield " ".join(held)
