"""The lines at the head of a contract that could be its title.

In `[title_wording]`, a `kind` of document is what a title must name, and a `last_word` is a kind that ends one. A
`label` stands beside a title, a `sequel` follows it, a `joiner` links its parts, and a `sentence` word is never in one.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.text.lexicon import words_in_any_language
from pagemill.pipeline.text.words import Hit

OPENING_PARAGRAPHS = 30
OPENING_WORDS = 700
LONGEST_TITLE = 36  # words
LONGEST_COVER_BLOCK = 60  # words. In a longer paragraph, a line ends only because it is full.
KINDS = frozenset({"agreement", "amendment", "kind"})
_SEQUELS = frozenset({"between", "made", "version", "sequel"})
_FILING_LABEL = re.compile(r"\S+\.(?:html?|txt|pdf|docx?)\b|\bEX-\d\S*", re.IGNORECASE)
_RULE = re.compile(r"[-_=*]{3,}|\|")
_EXHIBIT_NUMBER = re.compile(r"(?: *(?:\(\w{1,3}\)|\d[\d.]*[A-Z]?\b|[A-Z]\b(?!-\w)))+[ :.-]*")  # "10.4" or "(d)(2)"
_MARKS = frozenset(",-/.&'#®™°º")


class Head:
    """The opening of a contract, as lines without their labels."""

    def __init__(self, source: Source, body_start: int) -> None:
        self._source = source
        self._prose = prose = source.prose
        starts = prose.paragraph_starts
        self._stop = min(body_start, OPENING_WORDS, *starts[OPENING_PARAGRAPHS:][:1])
        self._hits = self._wording()
        self._kind_hits = [hit for hit in self._hits if hit.meaning in KINDS]
        self._meanings: dict[int, set[str]] = defaultdict(set)
        for hit in self._hits:
            for index in range(hit.first, hit.stop):
                self._meanings[index].add(hit.meaning)
        self._lines = list(self._split()) if self._stop else []

    def titles(self, name: list[str]) -> Iterator[range]:
        """In order. `name` is what the contract calls itself in its first sentence, which settles doubtful ends."""
        for number, line in enumerate(self._lines):
            if not self._kinds(line):
                continue
            whole = self._with_wrapped_lines(number, name)
            words = self._without_firm(self._without_sequel(whole, name), name)
            if self._kinds(words) and self._reads_as_title(words, is_cut=words.stop < whole.stop):
                yield words

    def _wording(self) -> list[Hit]:
        prose = self._prose
        hits = [*prose.hits(0, self._stop), *prose.lexicon.title_wording.find(prose.words, 0, self._stop)]
        plain = {index for hit in hits if hit.meaning == "plain" for index in range(hit.first, hit.stop)}
        return sorted(hit for hit in hits if hit.first not in plain or hit.meaning in {"plain", *KINDS})

    def _kinds(self, words: range) -> list[Hit]:
        return [hit for hit in self._kind_hits if hit.first in words]

    def _split(self) -> Iterator[range]:
        labels = set(self._labels())
        for first, stop in pairwise(sorted({0, self._stop, *self._line_starts()})):
            for is_label, run in groupby(range(first, stop), key=labels.__contains__):
                indexes = list(run)
                if not is_label:
                    yield range(indexes[0], indexes[-1] + 1)

    def _line_starts(self) -> Iterator[int]:
        prose = self._prose
        for number in range(prose.paragraph_of(self._stop - 1) + 1):
            words = prose.paragraph(number)
            yield min(words.start, self._stop)
            opening = range(words.start, min(words.stop, self._stop))
            yield from (index for index in opening if prose.gap_before(index).strip(" "))
            if len(words) <= LONGEST_COVER_BLOCK and self._kinds(opening):
                yield from self._printed_line_starts(opening)
        # Where a page has lost its line breaks, one title may run into the next.
        for hit in self._hits:
            if hit.meaning == "last_word" and hit.stop < self._stop and self._starts_anew(hit.stop):
                yield hit.stop

    def _printed_line_starts(self, words: range) -> Iterator[int]:
        """The flow joins the lines of a paragraph, and the page still has their ends."""
        start, end = self._prose.offsets(words.start, words.stop)
        page = self._source.page(self._source.paragraph_at(words.start).page)
        quoted = self._source.flow.evidence(start, end)[0].quotation
        shift = page.text.find(quoted)
        for line_end in re.finditer(r"(?<!\w-)\n", quoted):
            offset = self._source.flow.offset_of(page.number, shift + line_end.end())
            if offset is not None and start <= offset < end:
                yield self._prose.index_at(offset)

    def _starts_anew(self, index: int) -> bool:
        word = self._prose.words[index]
        is_word = self._prose.is_capitalised(index) or word.isdigit() or (word == "-" and self._is_spaced(index))
        goes_on = self._is_joiner(index) or self._meanings[index] & {"amendment", "kind"}
        return is_word and not goes_on and not self._number_signs(range(index, index + 1))

    def _is_spaced(self, index: int) -> bool:
        return self._prose.gap_before(index) == " " == self._prose.gap_before(index + 1)

    def _labels(self) -> Iterator[int]:
        """The words of "Exhibit 10.4", "Re:", "Execution copy", a file's name or a rule."""
        prose = self._prose
        _, end = prose.offsets(0, self._stop)
        spans = [match.span() for pattern in (_FILING_LABEL, _RULE) for match in pattern.finditer(prose.text, 0, end)]
        for index in range(self._stop):
            if prose.words[index] in prose.lexicon.exhibit_words or "label" in self._meanings[index]:
                start, word_end = prose.offsets(index, index + 1)
                number = _EXHIBIT_NUMBER.match(prose.text, word_end)
                if number and not self._is_joiner(prose.index_at(number.end())):
                    spans.append((start, number.end()))
        for start, stop in spans:
            yield from range(prose.index_at(start), prose.index_at(stop - 1) + 1)
        for hit in self._hits:
            if hit.meaning == "before_title" or (hit.meaning == "label" and not self._is_in_a_name(hit)):
                yield from range(hit.first, hit.stop)

    def _is_in_a_name(self, label: Hit) -> bool:
        """As in "Draft Beer Supply Agreement"."""
        prose = self._prose
        return prose.gap_before(label.stop) == " " and prose.printed(label.first, label.stop + 1).istitle()

    def _with_wrapped_lines(self, number: int, name: list[str]) -> range:
        lines = self._lines
        first = last = number
        while last + 1 < len(lines) and self._runs_down(range(lines[first].start, lines[last].stop), lines[last + 1]):
            last += 1
        while first > 0 and self._runs_up(lines[first - 1], range(lines[first].start, lines[last].stop), name):
            first -= 1
        return range(lines[first].start, lines[last].stop)

    def _runs_up(self, above: range, words: range, name: list[str]) -> bool:
        if above.stop != words.start or len(above) > LONGEST_TITLE:
            return False
        if self._own(range(above.start, words.stop)) == name:
            return True
        if not all(map(self._is_title_word, above)) or self._prose.words[above.stop - 1] == ".":
            return False
        if self._is_joined(words.start):
            return not any(self._meanings[index] & _SEQUELS for index in above)
        if self._own(words) == name or "last_word" in self._meanings[above.stop - 1]:
            return False
        is_plain = not self._firms(above) and not any(self._prose.words[index][0].isdigit() for index in above)
        is_wrapped = self._in_one_paragraph(above, words) or len(words) == 1
        return is_plain and is_wrapped and self._is_upper(above) == self._is_upper(words)

    def _runs_down(self, words: range, below: range) -> bool:
        if words.stop != below.start or len(words) + len(below) > 2 * LONGEST_TITLE:
            return False
        ends_in_kind = bool(self._meanings[words.stop - 1] & KINDS)
        is_wrapped = self._in_one_paragraph(words, below)
        if not is_wrapped and not self._is_display(below):
            return False
        if self._is_joined(below.start):
            is_subtitle = "last_word" in self._meanings[words.stop - 1] and not self._is_upper(below)
            return not (is_subtitle and self._is_upper(words)) or bool(self._kinds(below))
        if not is_wrapped or (self._firms(below) and not self._kinds(below)):
            return False
        if not self._prose.is_capitalised(below.start):
            return self._prose.words[below.start].isalpha()
        is_alike = self._is_upper(words) == self._is_upper(below)
        goes_on = "last_word" not in self._meanings[words.stop - 1] and bool(self._kinds(below))
        return is_alike and (goes_on or (self._is_upper(words) and not ends_in_kind))

    def _is_display(self, line: range) -> bool:
        """False for the first line of a sentence or of a numbered section."""
        is_part = all(map(self._is_joiner, line)) or len(line) == 1 or self._is_upper(line) or bool(self._kinds(line))
        return is_part and all(map(self._is_title_word, line)) and not self._source.paragraph_at(line.start).number

    def _is_joined(self, index: int) -> bool:
        """Whether a joining word or a comma stands at the break before this word."""
        opens_sentence = self._prose.words[index] in self._prose.lexicon.articles and self._prose.is_capitalised(index)
        ends_open = self._is_joiner(index - 1) or self._prose.words[index - 1] in ",/"
        return ends_open or (self._is_joiner(index) and not opens_sentence)

    def _without_sequel(self, words: range, name: list[str]) -> range:
        """Up to "between", "dated", a date, a remark in brackets or the contract's number."""
        prose = self._prose
        if self._own(words) == name:
            return words
        kinds = self._kinds(words)
        rest = range(kinds[0].stop, words.stop)
        ends = [hit.first for hit in self._hits if hit.meaning in _SEQUELS and hit.first in rest]
        ends += [date.first for date in self._source.mentions("dates", rest)]
        remarks = [index for index in rest if prose.words[index] in "(:;" and not self._is_trade_mark(index)]
        ends += [index for index in remarks if not self._kinds(range(index, words.stop))]
        ends += [index for index in self._number_signs(rest) if self._is_reference(index, kinds)]
        if len(prose.paragraph_around(words.start)) > LONGEST_TITLE:
            ends += [prose.sentence_at(kinds[0].first).stop]
        stop = min([words.stop, *ends])
        while stop > rest.start and (self._is_joiner(stop - 1) or prose.words[stop - 1] in ",-.("):
            stop -= 1
        return range(words.start, stop)

    def _is_trade_mark(self, bracket: int) -> bool:
        return self._prose.word(bracket + 1) in ("r", "tm") and self._prose.word(bracket + 2) == ")"

    def _number_signs(self, words: range) -> list[int]:
        signs = words_in_any_language("number_signs") | {"#", "numero", "number", "nro"}
        return [index for index in words if self._prose.words[index] in signs]

    def _is_reference(self, sign: int, kinds: list[Hit]) -> bool:
        """True in "Contract No. 076C/01", and false in "Amendment No. 2"."""
        before = [kind.meaning for kind in kinds if sign - 3 < kind.stop <= sign]
        number = next((word for word in self._prose.words[sign + 1 : sign + 4] if word[0].isdigit()), "")
        return "amendment" not in before and not (number.isdigit() and len(number) <= 2)

    def _without_firm(self, words: range, name: list[str]) -> range:
        """Past a firm's name, a remark in brackets or a figure that stands before the title on its line."""
        prose = self._prose
        kinds = self._kinds(words)
        if self._own(words) == name or not kinds:
            return words
        lead = range(words.start, kinds[0].first)
        ends = [firm.stop for firm in self._firms(lead) if firm.stop < kinds[-1].first]
        ends += [amount.stop for amount in self._source.mentions("amounts", lead)]
        figures = [index for index in lead if prose.words[index].isdigit() and prose.gap_before(index + 1)]
        ends += [index + 1 for index in figures if index > words.start or len(prose.words[index]) < 3]
        if prose.words[words.start] in "([":
            ends += [index + 1 for index in lead if prose.words[index] in ")]" and index > words.start + 2]
        first = max([words.start, *ends])
        while first < kinds[0].first and prose.words[first] in ".,-:)]":
            first += 1
        return range(first, words.stop)

    def _firms(self, words: range) -> list[Hit]:
        prose = self._prose
        return [
            form
            for form in prose.lexicon.legal_forms.find(prose.words, words.start + 1, words.stop)
            if "plain" not in self._meanings[form.first]
            and not self._is_joiner(form.first - 1)
            and (prose.word(form.stop) != "-" or prose.gap_before(form.stop))
        ]

    def _reads_as_title(self, words: range, is_cut: bool) -> bool:
        prose = self._prose
        paragraph = self._source.paragraph_at(words.start)
        whole = prose.paragraph_around(words.start)
        is_counted = "amendment" in prose.concepts(words.start, words.start + 3)  # "1. Nachtrag"
        is_section = paragraph.number and words.start - whole.start < 3 and not self._is_exhibit(whole.start)
        is_sentence = any("sentence" in self._meanings[index] for index in words)
        if is_section and not (is_counted and whole.start == 0):
            return False
        if is_sentence or len(words) > LONGEST_TITLE or prose.words[words.start] in '(§"':
            return False
        if all(map(self._is_title_word, words)):
            return prose.is_capitalised(words.start) or prose.words[words.start][0].isdigit()
        is_block = len(whole) <= LONGEST_COVER_BLOCK and prose.words[whole.stop - 1] not in ".,:;?"
        stands_alone = paragraph.kind == "heading" or is_block
        opens_with_kind = self._kinds(words)[0].first == words.start and prose.is_capitalised(words.start)
        return stands_alone or (opens_with_kind and (is_cut or words.start == whole.start))

    def _is_exhibit(self, index: int) -> bool:
        return self._prose.words[index] in self._prose.lexicon.exhibit_words

    def _is_title_word(self, index: int) -> bool:
        word = self._prose.words[index]
        is_word_end = word.isalpha() and not self._prose.gap_before(index)  # as in "Director's" or "Non-compete"
        is_little = word in _MARKS or word[0].isdigit() or self._is_joiner(index)
        return self._prose.is_capitalised(index) or is_word_end or is_little

    def _is_joiner(self, index: int) -> bool:
        word = self._prose.word(index)
        joiners = self._prose.lexicon.name_joiners
        return word in joiners or word in words_in_any_language("title_joiners") or "joiner" in self._meanings[index]

    def _is_upper(self, words: range) -> bool:
        return self._prose.printed(words.start, words.stop).isupper()

    def _in_one_paragraph(self, one: range, other: range) -> bool:
        return self._prose.paragraph_of(one.stop - 1) == self._prose.paragraph_of(other.start)

    def _own(self, words: range) -> list[str]:
        return spelling(self._prose.words[words.start : words.stop])


def spelling(words: list[str]) -> list[str]:
    """What two printings of a title have in common."""
    return [word for word in words if word.isalnum()]
