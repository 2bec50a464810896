"""Tell a fault of the machine or the store from a fault of a document.

Whatever turns an error into a verdict on a document or a page calls `raise_if_outage` first.
"""

import errno
import mmap
import os
import re
import traceback
from collections.abc import Container, Iterator

from pagemill.pipeline.types.errors import OutageError

SPARE_BYTES = 1024**3  # enough for the OCR models and any ordinary page
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
SHORTAGES = (*_NO_ROOM, errno.EFBIG, errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN)
LOST_MOUNT = (errno.ESTALE, errno.ENOTCONN, errno.EHOSTDOWN)
# Parsers open only pagemill's own copies, so not even these say anything about a document.
_FAULTS = (*SHORTAGES, *LOST_MOUNT, errno.EIO, errno.EROFS, errno.EACCES, errno.EPERM)
# MuPDF, OpenCV, ONNX Runtime and torch report these only in their messages.
FAILED_ALLOCATION = re.compile(r"alloc \(.*\) failed|Failed to allocate|bad_alloc|allocate memory|out of memory")
_GPU_FAULT = re.compile(r"(CUDA|HIP) (out of memory|error)|cuDNN error")  # a page asks a card for a bounded amount
_SYSTEM_ERROR = re.compile(r"code=2: .*: (?P<words>[^:]+)$|\[ONNXRuntimeError\].*system error number (?P<number>\d+)")


def raise_if_outage(error: BaseException) -> None:
    if outage := outage_behind(error):
        raise outage from outage.__cause__


def outage_behind(error: BaseException) -> OutageError | None:
    """For an error that was caused by the machine or the store, however libraries have wrapped it."""
    for cause in _causes(error):
        if isinstance(cause, OutageError):
            return cause
        if fault := _fault_in(cause):
            outage = _machine_fault(fault)
            outage.__cause__ = error
            return outage
    if not is_failed_allocation(error):
        return None
    for cause in _causes(error):
        traceback.clear_frames(cause.__traceback__)  # they hold the memory that the document took
    return memory_shortage()


def is_failed_allocation(error: BaseException) -> bool:
    return any(isinstance(cause, MemoryError) or FAILED_ALLOCATION.search(str(cause)) for cause in _causes(error))


def memory_shortage() -> OutageError | None:
    """Where there is memory to spare, a document that runs out of it has asked for too much."""
    try:
        mmap.mmap(-1, SPARE_BYTES, mmap.MAP_PRIVATE).close()
    except OSError:
        return _machine_fault("it is out of memory")
    return None


def is_named(error: BaseException, names: Container[str]) -> bool:
    """Like `isinstance`, for classes of libraries that may not have been imported."""
    return any(kind.__name__ in names for kind in type(error).__mro__)


def first_line(error: BaseException) -> str:
    database_error = getattr(error, "orig", error)  # SQLAlchemy's own message quotes the statement
    return str(database_error).strip().partition("\n")[0] or type(error).__name__


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _fault_in(error: BaseException) -> str | None:
    is_from_database = is_named(error, {"OperationalError"})  # each driver has its own
    if is_from_database or isinstance(error, ImportError) or _GPU_FAULT.match(str(error)):
        return first_line(error)
    number = _error_number(error)
    if number in _NO_ROOM:
        return f"{os.strerror(number)}, in the store or the temp folder"
    if number in _FAULTS:
        return os.strerror(number)
    if isinstance(error, FileNotFoundError) and number == errno.ENOENT:
        return _lost_folder(error)
    return None


def _error_number(error: BaseException) -> int:
    """0 if it has none."""
    if isinstance(error, OSError):
        return error.errno or 0
    stated = _SYSTEM_ERROR.match(str(error))
    if stated is None:
        return 0
    if stated["number"]:
        return int(stated["number"])
    return next((number for number in _FAULTS if os.strerror(number) == stated["words"]), 0)


def _lost_folder(error: FileNotFoundError) -> str | None:
    """A file may have been deleted with its document, but pagemill removes no folder that is in use."""
    if error.filename is None:
        return error.strerror  # `tempfile` has found no folder that it can write to
    folder = os.path.dirname(os.path.abspath(error.filename))
    return None if os.path.isdir(folder) else f"the folder {folder} is gone"


def _machine_fault(fault: str) -> OutageError:
    return OutageError("machine_fault", f"The machine or its store has failed, and no document is to blame: {fault}.")
