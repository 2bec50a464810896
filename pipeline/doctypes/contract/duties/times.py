"""Which of a clause's dates and durations is a deadline, and which a period of notice."""

from operator import attrgetter

from pydantic import JsonValue

from pagemill.pipeline.doctypes.contract.duties.wording import wording_of
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.text.prose import Mention, starting_in
from pagemill.pipeline.text.words import Phrasebook

CUE_REACH = 8  # words


class Times:
    def __init__(self, source: Source) -> None:
        self._words = source.prose.words
        self._wording = wording_of(source.prose)
        self._durations = source.mentions("durations")
        self._all = sorted(self._durations + source.mentions("dates"), key=attrgetter("first"))

    def deadline(self, words: range) -> JsonValue:
        """As in "within ten days", "by 1 May" and "at least ten days before"."""
        for time in _among(self._all, words):
            before = self._meanings_before(self._wording.time_cues, time)
            if "deadline" in before or ("least" in before and "ahead" in self._cues_after(time)):
                return time.value
        return None

    def notices(self, words: range) -> list[Mention]:
        """As in "30 days' written notice", but not "within 30 days of notice"."""
        cues = self._wording.time_cues
        mentions_notice = any(hit.meaning == "notice" for hit in cues.among(self._words, words))
        notices = []
        for time in _among(self._durations, words):
            before, after = self._meanings_before(cues, time), self._cues_after(time)
            is_notice = "notice" in before | after or (mentions_notice and "ahead" in after)
            if is_notice and not self._meanings_before(self._wording.waiting, time):
                notices.append(time)
        return notices

    def _meanings_before(self, cues: Phrasebook, time: Mention) -> set[str]:
        """Of the phrases that lead up to the time, with only fillers between."""
        meanings = set()
        reach = time.first
        for hit in reversed(cues.among(self._words, range(max(0, time.first - CUE_REACH), time.first))):
            if self._wording.time_fillers.past(self._words, hit.stop) >= reach:
                meanings.add(hit.meaning)
                reach = hit.first
        return meanings

    def _cues_after(self, time: Mention) -> set[str]:
        reach = self._wording.time_fillers.past(self._words, time.stop)
        return {hit.meaning for hit in self._wording.time_cues.find(self._words, time.stop, reach + 1)}


def _among(mentions: list[Mention], words: range) -> list[Mention]:
    """Those with one reading."""
    return [mention for mention in starting_in(words, mentions) if len(mention.readings) == 1]
