"""A sentence that leads into a list goes on through the list's items."""

import re

from pagemill.pipeline.doctypes.contract.duties.wording import wording_of
from pagemill.pipeline.text.prose import Prose

LONGEST_LIST = 900  # words
_MARKER = re.compile(
    r"""\(?([a-z]{1,4}|\d{1,2})[)°]        # (a), 1), 1°
    | ([a-z]|[ivx]{2,4}|\d{1,2})\.(?!\d)   # a., iv., 1.
    | ((?:\d+\.)+\d+)                      # 8.2.1
    | ([-\u2013•*·▪●])""",
    re.IGNORECASE | re.VERBOSE,
)
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx".split()
_FIRST = ("a", "i", "1")


def end_of_list(prose: Prose, sentence: range) -> int:
    """Where the sentence ends, with the items that follow it in paragraphs of their own."""
    stop = sentence.stop
    number = prose.paragraph_of(stop - 1)
    if prose.words[stop - 1] == "." or stop != prose.paragraph(number).stop:
        return stop
    markers: list[str] = []
    for paragraph in map(prose.paragraph, range(number + 1, len(prose.paragraph_starts))):
        if paragraph.start - sentence.stop > LONGEST_LIST:
            break
        if not paragraph:
            continue
        marker = _marker(prose, paragraph)
        if marker is None:
            if not _is_unfinished(prose, stop) and not _is_page_furniture(prose, paragraph):
                break
        else:
            is_first_item = _opens_list(marker) and prose.words[stop - 1] != "."
            if not is_first_item and not any(_follows(marker, earlier) for earlier in markers):
                break
            markers.append(marker)
        if not _is_page_furniture(prose, paragraph):
            stop = paragraph.stop
    return stop


def _marker(prose: Prose, paragraph: range) -> str | None:
    match = _MARKER.match(prose.text, prose.starts[paragraph.start])
    return match[match.lastindex or 0].lower() if match else None


def _opens_list(marker: str) -> bool:
    return marker.rpartition(".")[2] in _FIRST or not marker[0].isalnum()


def _follows(marker: str, earlier: str) -> bool:
    if not marker[0].isalnum():
        return marker == earlier
    if earlier in _ROMAN[:-1] and marker == _ROMAN[_ROMAN.index(earlier) + 1]:
        return True
    stem, dot, last = earlier.rpartition(".")
    if last.isdigit():
        return marker == f"{stem}{dot}{int(last) + 1}"
    return len(earlier) == 1 and marker == chr(ord(earlier) + 1)


def _is_unfinished(prose: Prose, stop: int) -> bool:
    """Whether the text goes on past a paragraph that ends at `stop`."""
    last = prose.words[stop - 1]
    if last == "-" and prose.word(stop - 2) == ".":  # Argentina's way to end a paragraph
        return False
    if last in ":;," or last in wording_of(prose).joiners:
        return True
    return last != "." and not prose.is_capitalised(stop)


def _is_page_furniture(prose: Prose, paragraph: range) -> bool:
    return not any(word.isalpha() for word in prose.words[paragraph.start : paragraph.stop])
