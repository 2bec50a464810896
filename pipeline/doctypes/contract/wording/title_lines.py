"""The lines at the head of a contract that could be its title: joined where it wraps, and cut where it ends."""

from collections.abc import Iterator

from pagemill.pipeline.doctypes.contract.wording.head_lines import KINDS, LONGEST_COVER_BLOCK, Head
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.text.words import Hit

LONGEST_TITLE = 36  # words
_SEQUELS = frozenset({"between", "made", "version", "sequel"})
_MARKS = frozenset(",-/.&'#®™°º")


class TitleFinder:
    def __init__(self, source: Source, body_start: int) -> None:
        self._source = source
        self._prose = source.prose
        self._head = Head(source, body_start)

    def titles(self, name: list[str]) -> Iterator[range]:
        """In order. `name` is what the contract calls itself in its first sentence, which settles doubtful ends."""
        for number, line in enumerate(self._head.lines):
            if not self._head.kinds(line):
                continue
            whole = self._with_wrapped_lines(number, name)
            words = self._without_firm(self._without_sequel(whole, name), name)
            if self._head.kinds(words) and self._reads_as_title(words, is_cut=words.stop < whole.stop):
                yield words

    def _with_wrapped_lines(self, number: int, name: list[str]) -> range:
        lines = self._head.lines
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
            return not any(self._head.meanings[index] & _SEQUELS for index in above)
        if self._own(words) == name or "last_word" in self._head.meanings[above.stop - 1]:
            return False
        is_plain = not self._firms(above) and not any(self._prose.words[index][0].isdigit() for index in above)
        is_wrapped = self._in_one_paragraph(above, words) or len(words) == 1
        return is_plain and is_wrapped and self._is_upper(above) == self._is_upper(words)

    def _runs_down(self, words: range, below: range) -> bool:
        if words.stop != below.start or len(words) + len(below) > 2 * LONGEST_TITLE:
            return False
        ends_in_kind = bool(self._head.meanings[words.stop - 1] & KINDS)
        is_wrapped = self._in_one_paragraph(words, below)
        if not is_wrapped and not self._is_display(below):
            return False
        if self._is_joined(below.start):
            is_subtitle = "last_word" in self._head.meanings[words.stop - 1] and not self._is_upper(below)
            return not (is_subtitle and self._is_upper(words)) or bool(self._head.kinds(below))
        if not is_wrapped or (self._firms(below) and not self._head.kinds(below)):
            return False
        if not self._prose.is_capitalised(below.start):
            return self._prose.words[below.start].isalpha()
        is_alike = self._is_upper(words) == self._is_upper(below)
        goes_on = "last_word" not in self._head.meanings[words.stop - 1] and bool(self._head.kinds(below))
        return is_alike and (goes_on or (self._is_upper(words) and not ends_in_kind))

    def _is_display(self, line: range) -> bool:
        """False for the first line of a sentence or of a numbered section."""
        has_only_joiners = all(map(self._head.is_joiner, line))
        is_part = has_only_joiners or len(line) == 1 or self._is_upper(line) or bool(self._head.kinds(line))
        return is_part and all(map(self._is_title_word, line)) and not self._source.paragraph_at(line.start).number

    def _is_joined(self, index: int) -> bool:
        """Whether a joining word or a comma stands at the break before this word."""
        opens_sentence = self._prose.words[index] in self._prose.lexicon.articles and self._prose.is_capitalised(index)
        ends_open = self._head.is_joiner(index - 1) or self._prose.words[index - 1] in ",/"
        return ends_open or (self._head.is_joiner(index) and not opens_sentence)

    def _without_sequel(self, words: range, name: list[str]) -> range:
        """Up to "between", "dated", a date, a remark in brackets or the contract's number."""
        prose = self._prose
        if self._own(words) == name:
            return words
        kinds = self._head.kinds(words)
        rest = range(kinds[0].stop, words.stop)
        ends = [hit.first for hit in self._head.hits if hit.meaning in _SEQUELS and hit.first in rest]
        ends += [date.first for date in self._source.mentions("dates", rest)]
        remarks = [index for index in rest if prose.words[index] in "(:;" and not self._is_trade_mark(index)]
        ends += [index for index in remarks if not self._head.kinds(range(index, words.stop))]
        ends += [index for index in self._head.number_signs(rest) if self._is_reference(index, kinds)]
        if len(prose.paragraph_around(words.start)) > LONGEST_TITLE:
            ends += [prose.sentence_at(kinds[0].first).stop]
        stop = min([words.stop, *ends])
        while stop > rest.start and (self._head.is_joiner(stop - 1) or prose.words[stop - 1] in ",-.("):
            stop -= 1
        return range(words.start, stop)

    def _is_trade_mark(self, bracket: int) -> bool:
        return self._prose.word(bracket + 1) in ("r", "tm") and self._prose.word(bracket + 2) == ")"

    def _is_reference(self, sign: int, kinds: list[Hit]) -> bool:
        """True in "Contract No. 076C/01", and false in "Amendment No. 2"."""
        before = [kind.meaning for kind in kinds if sign - 3 < kind.stop <= sign]
        number = next((word for word in self._prose.words[sign + 1 : sign + 4] if word[0].isdigit()), "")
        return "amendment" not in before and not (number.isdigit() and len(number) <= 2)

    def _without_firm(self, words: range, name: list[str]) -> range:
        """Past a firm's name, a remark in brackets or a figure that stands before the title on its line."""
        prose = self._prose
        kinds = self._head.kinds(words)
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
            if "plain" not in self._head.meanings[form.first]
            and not self._head.is_joiner(form.first - 1)
            and (prose.word(form.stop) != "-" or prose.gap_before(form.stop))
        ]

    def _reads_as_title(self, words: range, is_cut: bool) -> bool:
        prose = self._prose
        paragraph = self._source.paragraph_at(words.start)
        whole = prose.paragraph_around(words.start)
        is_counted = "amendment" in prose.concepts(words.start, words.start + 3)  # "1. Nachtrag"
        is_section = paragraph.number and words.start - whole.start < 3 and not self._is_exhibit(whole.start)
        is_sentence = any("sentence" in self._head.meanings[index] for index in words)
        if is_section and not (is_counted and whole.start == 0):
            return False
        if is_sentence or len(words) > LONGEST_TITLE or prose.words[words.start] in '(§"':
            return False
        if all(map(self._is_title_word, words)):
            return prose.is_capitalised(words.start) or prose.words[words.start][0].isdigit()
        is_block = len(whole) <= LONGEST_COVER_BLOCK and prose.words[whole.stop - 1] not in ".,:;?"
        stands_alone = paragraph.kind == "heading" or is_block
        opens_with_kind = self._head.kinds(words)[0].first == words.start and prose.is_capitalised(words.start)
        return stands_alone or (opens_with_kind and (is_cut or words.start == whole.start))

    def _is_exhibit(self, index: int) -> bool:
        return self._prose.words[index] in self._prose.lexicon.exhibit_words

    def _is_title_word(self, index: int) -> bool:
        word = self._prose.words[index]
        is_word_end = word.isalpha() and not self._prose.gap_before(index)  # as in "Director's" or "Non-compete"
        is_little = word in _MARKS or word[0].isdigit() or self._head.is_joiner(index)
        return self._prose.is_capitalised(index) or is_word_end or is_little

    def _is_upper(self, words: range) -> bool:
        return self._prose.printed(words.start, words.stop).isupper()

    def _in_one_paragraph(self, one: range, other: range) -> bool:
        return self._prose.paragraph_of(one.stop - 1) == self._prose.paragraph_of(other.start)

    def _own(self, words: range) -> list[str]:
        return spelling(self._prose.words[words.start : words.stop])


def spelling(words: list[str]) -> list[str]:
    """What two printings of a title have in common."""
    return [word for word in words if word.isalnum()]
