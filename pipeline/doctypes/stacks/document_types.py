"""The types of document that cut a stack: one of forms of a known type, and one of whatever a job may meet."""

from collections.abc import Sequence

from pagemill.models.fields.ranker import INVOICES, Rankers
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.forms.single_pages import sheet_of_page
from pagemill.pipeline.doctypes.stacks.boundaries import Piece, as_issues, boundary_issues
from pagemill.pipeline.doctypes.stacks.completeness import missing_pages, open_sums
from pagemill.pipeline.doctypes.stacks.recognition import Recognition, pages_of
from pagemill.pipeline.doctypes.stacks.stack import Stack
from pagemill.pipeline.extraction.document_type import Context, DocumentType, NoFields, Part, classify
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.types.document import ReadDocument


class Stackable(DocumentType):
    """A bill or one of its kin, of which a file may hold many."""

    is_prose = False
    is_splittable = True
    cutters: Rankers = INVOICES

    def source(self, read: ReadDocument) -> Sheet:
        return Sheet(read)

    def split(self, source: Source, context: Context) -> list[Part]:
        """Every page lies in exactly one part."""
        if len(source.pages) == 1:
            sheet = sheet_of_page(source, source.pages[0])
            return [Part(sheet, as_issues([*missing_pages(sheet.pages), *open_sums(sheet)]))]
        stack = Stack(source.read, self, Recognition(source.read, (), context), self.cutters)
        stretches = _stretches(stack, [self], context)
        return _parts(stack, [Piece(self.source(pages_of(source.read, stretch)), self) for stretch in stretches])


class Unsorted(NoFields):
    """A file of any of these types, or of several. Each of its parts has the type that it is of, if any."""

    def __init__(self, types: Sequence[DocumentType], cutters: Rankers = INVOICES) -> None:
        self._types = types
        self._cutters = cutters

    def split(self, source: Source, context: Context) -> list[Part]:
        file_type = classify(source, context, self._types)
        has_own_way = file_type and file_type.is_splittable and not isinstance(file_type, Stackable)
        if has_own_way or len(source.pages) < 2 or source.document.format == "xml":
            return _whole(source, file_type, context)

        recognition = Recognition(source.read, self._types, context)
        stack = Stack(source.read, file_type, recognition, self._cutters)
        stretches = _stretches(stack, self._types, context)
        pieces = [_sorted(stretch, recognition) for stretch in stretches] if len(stretches) > 1 else []
        if context.cuts or any(piece.type for piece in pieces):
            return _parts(stack, pieces)
        if isinstance(file_type, Stackable):
            return _parts(stack, [Piece(file_type.source(source.read), file_type)])
        return _whole(source, file_type, context)


def _stretches(stack: Stack, types: Sequence[DocumentType], context: Context) -> list[range]:
    """A file stays whole if a reviewer or data inside it has taken it for one document."""
    stretches = stack.stretches(context.cuts)
    if context.cuts or len(stretches) == 1:
        return stretches
    is_one = context.corrected or any(kind.is_declared(context) for kind in types)
    return [stack.read.document.page_numbers] if is_one else stretches


def _sorted(stretch: range, recognition: Recognition) -> Piece:
    kind = recognition.type_of(stretch)
    source = recognition.source(stretch)
    if isinstance(kind, Stackable) and len(stretch) == 1:  # it was laid out to be recognised
        return Piece(sheet_of_page(source, source.pages[0]), kind)
    return Piece(kind.source(source.read) if kind else source, kind)


def _parts(stack: Stack, pieces: Sequence[Piece]) -> list[Part]:
    issues = boundary_issues(stack, pieces)
    return [Part(piece.source, own, piece.type) for piece, own in zip(pieces, issues, strict=True)]


def _whole(source: Source, kind: DocumentType | None, context: Context) -> list[Part]:
    if kind is None:
        return [Part(source)]
    return [part._replace(type=part.type or kind) for part in kind.split(source, context)]
