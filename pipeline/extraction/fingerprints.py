"""Short hashes of all that decides how a page or a field is read: weights, language files, code and libraries.

Each is taken once in a process. The release number would not do, since it does not move when a file does.
"""

import hashlib
from collections.abc import Iterable
from functools import cache
from importlib.metadata import distribution, version
from pathlib import Path

from pagemill.pipeline.text.languages import user_language_files

ROOT = Path(__file__).parents[2]
LENGTH = 12

LANGUAGE_FILES = ("pipeline/text/languages/*.toml",)
PAGE_CODE = (
    "models/glyphs/*.py",
    "models/glyphs/weights.npz",
    "pipeline/reading/**/*.py",
    "pipeline/intake/attachments.py",
    "pipeline/intake/containers.py",
    "pipeline/intake/e_invoice/*.py",
    "pipeline/intake/formats.py",
    "pipeline/intake/junk.py",
    "pipeline/intake/limits.py",
    "pipeline/intake/mail/*.py",
    "pipeline/intake/typesetting.py",
    "pipeline/intake/word/**/*.py",
    "pipeline/intake/word/**/*.ttf",
    "pipeline/intake/zip_members.py",
    "pipeline/layout/**/*.py",
    "pipeline/text/currencies.py",
    "pipeline/text/languages/*.py",
    "pipeline/text/lexicon.py",
    "pipeline/text/trie.py",
    "pipeline/text/words.py",
    "pipeline/types/colours.py",
    "pipeline/types/errors.py",
    "pipeline/types/outages.py",
    "pipeline/types/page.py",
)
OCR_CODE = ("models/ocr/*.py", "models/ocr/device/*.py", "models/ocr/handwriting/*.py", "models/onnx_sessions.py")
FIELD_CODE = (
    "pipeline/extraction/**/*.py",
    "pipeline/text/**/*.py",
    "pipeline/doctypes/**/*.py",
    "pipeline/doctypes/contract/**/*.toml",
    "pipeline/intake/order_*.py",
    "pipeline/intake/user_tables.py",
    "pipeline/intake/vendor_list.py",
    "pipeline/types/*.py",
    "models/fields/*.py",
    "models/language/*.py",
    "models/onnx_sessions.py",
)
PAGE_LIBRARIES = ("babel", "dxpdf", "pillow", "pymupdf")
OCR_LIBRARIES = ("rapidocr",)
FIELD_LIBRARIES = ("babel", "python-stdnum")


def text_reader() -> str:
    """What reads a page's own text, lays pages out, and makes a PDF of a DOCX or XML file."""
    return _with_user_languages(_installed(PAGE_CODE + LANGUAGE_FILES, PAGE_LIBRARIES))


@cache
def scan_reader(careful_weights: str | None) -> str:
    """The text reader, and after a dot what OCR adds to it."""
    ocr = _hash_of([_installed(OCR_CODE, OCR_LIBRARIES), fast_ocr(), careful_ocr(careful_weights)])
    return f"{text_reader()}.{ocr}"


def text_reader_in(page_reader: str) -> str:
    return page_reader.partition(".")[0]


def field_code() -> str:
    return _installed(FIELD_CODE, FIELD_LIBRARIES)


def language_files() -> str:
    return _with_user_languages(_installed(LANGUAGE_FILES))


@cache
def file(path: Path) -> str:
    return _content(path)[:LENGTH]


def rankers(folder: str) -> str:
    """With their calibration."""
    return _installed((f"models/fields/weights/{folder}/*.*",))


def fast_ocr() -> str:
    """The weights for both runtimes, and the word list."""
    return _installed(("models/ocr/weights/*.*", "models/ocr/handwriting/*.onnx"))


@cache
def careful_ocr(weights: str | None) -> str:
    """The user's weights, and RapidOCR's own, which serve for any that the user's lack."""
    folder = Path(str(distribution("rapidocr").locate_file("rapidocr/models")))
    paths = sorted(folder.glob("PP-OCRv6*.onnx"))
    if weights:
        from pagemill.models.ocr.careful import weight_files

        paths += weight_files(weights).values()
    return _hash_of(map(_content, paths))


@cache
def _installed(patterns: tuple[str, ...], libraries: tuple[str, ...] = ()) -> str:
    paths = [path for pattern in patterns for path in sorted(ROOT.glob(pattern))]
    used = [path for path in paths if "training" not in path.relative_to(ROOT).parts]
    return _hash_of([*map(_content, used), *map(version, libraries)])


def _with_user_languages(installed: str) -> str:
    """A file's name counts too, since it is the language's code."""
    added = [f"{path.name} {file(path)}" for path in user_language_files()]
    return _hash_of([installed, *added]) if added else installed


def _content(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _hash_of(parts: Iterable[str]) -> str:
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:LENGTH]
