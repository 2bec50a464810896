import pymupdf
import pytest

from pagemill.pipeline.intake.containers import unpack
from pagemill.pipeline.intake.formats import Allowance
from pagemill.pipeline.types.errors import UnreadableError

ALLOWANCE = Allowance(size=1_000_000, files=10, nesting=3)


@pytest.fixture
def unpacked(tmp_path):
    """Each member's bytes, or the code that it is rejected with. The code alone if the whole file is."""

    def run(content, name="mail"):
        (path := tmp_path / "original").write_bytes(content)
        try:
            members = unpack(path, name, tmp_path, ALLOWANCE, ())
        except UnreadableError as problem:
            return problem.code
        return {"!".join(one.trail): one.problem.code if one.problem else one.path.read_bytes() for one in members}

    return run


@pytest.fixture
def rows(unpacked):
    """The lines of a mail that is itself the document."""

    def run(content):
        (pdf,) = unpacked(content).values()
        with pymupdf.open(stream=pdf) as document:
            lines = [line for page in document for line in page.get_text(sort=True).splitlines()]
        return [" ".join(line.split()) for line in lines if line.strip()]

    return run
