"""An archive past the limits is refused before it is unpacked, whatever it declares."""

import struct
import tracemalloc
import zipfile

import pytest

from pagemill.pipeline.intake.containers import unpack
from pagemill.pipeline.intake.formats import Allowance
from pagemill.pipeline.types.errors import UnreadableError
from tests import documents
from tests.pipeline.intake.mail.messages import mail

MB = 1024**2
ALLOWANCE = Allowance(size=3 * MB, files=20, nesting=4, file_size=2 * MB)


def numbered(contents, suffix):
    return {f"{number}.{suffix}": content for number, content in enumerate(contents)}


def zipped(*contents, method=zipfile.ZIP_DEFLATED):
    return documents.zipped(numbered(contents, "pdf"), method)


def mailed(*contents):
    return mail(files=numbered(contents, "zip"))


def attached(*contents):
    document = documents.page_with().parent
    for name, content in numbered(contents, "pdf").items():
        document.embfile_add(name, content)
    return document.tobytes(deflate=True)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "unpacked").mkdir()
    return tmp_path / "unpacked"


def members_of(content, folder):
    (path := folder.with_name("original")).write_bytes(content)
    return unpack(path, "original", folder, ALLOWANCE, ())


def size_of(folder):
    return sum(path.stat().st_size for path in folder.iterdir())


@pytest.mark.parametrize(
    "wrap",
    [
        lambda files: zipped(*files),
        lambda files: attached(*files),
        lambda files: zipped(*map(zipped, files)),
        lambda files: mailed(*map(zipped, files)),
        lambda files: zipped(*(mailed(zipped(file)) for file in files)),
    ],
    ids=["zip", "pdf", "zips in a zip", "zips in a mail", "zips in mails in a zip"],
)
def test_what_declares_too_much_is_refused_unpacked(folder, wrap):
    with pytest.raises(UnreadableError, match="unpacks to more than"):
        members_of(wrap([bytes(MB)] * 4), folder)

    assert size_of(folder) < MB / 10


def test_too_many_files_are_refused_before_the_first(folder):
    with pytest.raises(UnreadableError, match="more than 20 files"):
        members_of(zipped(*[b"content"] * 21), folder)

    assert size_of(folder) == 0


def test_one_member_past_the_limit_of_a_file_is_rejected_alone_and_unread(folder):
    large, small = members_of(zipped(bytes(2 * MB + 1), b"content"), folder)

    assert (large.problem.code, small.problem, size_of(folder)) == ("too_large", None, len(b"content"))


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2], ids=["deflate", "bzip2"])
def test_a_member_that_holds_more_than_it_declares_fills_neither_disk_nor_memory(folder, method):
    content = bytearray(zipped(bytes(32 * MB), b"content", method=method))
    struct.pack_into("<I", content, content.index(b"PK\x01\x02") + 24, 100)  # its size in the directory
    tracemalloc.start()
    liar, honest = members_of(content, folder)
    _, most_memory = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert (liar.problem.code, honest.path.read_bytes()) == ("damaged_file", b"content")
    assert max(size_of(folder), most_memory) < 8 * MB


def test_members_keep_their_order_however_they_are_nested(folder):
    members = members_of(zipped(zipped(b"a", zipped(b"b"), b"c"), b"d", method=zipfile.ZIP_LZMA), folder)

    assert [member.path.read_bytes() for member in members] == [b"a", b"b", b"c", b"d"]
