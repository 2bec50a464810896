"""Who must do what, and who may end the contract. Both are read by their wording, clause by clause.

wording       the `[duties]` table of the language files
subjects      which words name a party, and whether they are the subject of a verb
predicates    what follows a verb and may turn its sense
statements    each verb of duty or right, with its subject and its force
grants        the statements that grant a right to end the contract
conditions, times, lists    what else belongs to a statement
obligations, termination    the two fields
"""

from collections.abc import Sequence

from pagemill.pipeline.doctypes.contract.duties.obligations import obligations_of
from pagemill.pipeline.doctypes.contract.duties.statements import statements_of
from pagemill.pipeline.doctypes.contract.duties.subjects import Subjects
from pagemill.pipeline.doctypes.contract.duties.termination import termination_of
from pagemill.pipeline.doctypes.contract.duties.times import Times
from pagemill.pipeline.doctypes.contract.duties.wording import wording_of
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.types.record import Field


class Duties:
    def __init__(self, source: Source, party_names: Sequence[str]) -> None:
        prose = source.prose
        verbs = prose.longest(wording_of(prose).verbs)
        self._source = source
        self._times = Times(source)
        self._subjects = Subjects(prose, party_names, verbs)
        self._sentences = statements_of(prose, self._subjects, verbs)

    def obligations(self) -> Field:
        return obligations_of(self._source, self._subjects, self._times, self._sentences)

    def termination(self) -> Field:
        return termination_of(self._source, self._subjects, self._times, self._sentences)
