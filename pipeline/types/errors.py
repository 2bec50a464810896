"""Errors that a user can act on. Each has a stable code and a message that names the cause."""


class PagemillError(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class UsageError(PagemillError):
    """The call itself is wrong, so nothing was done."""


class NotFoundError(UsageError):
    """Another tenant's things are not found either."""


class ConflictError(UsageError):
    """The call would be right, had nothing else happened meanwhile."""


class UnreadableError(PagemillError):
    """One file or page cannot be read. The job notes why and goes on."""


class OutageError(PagemillError):
    """The machine or the store is at fault: a full disk, say, or expired credentials.

    It never counts against a document or a page. The job stops with the cause, and the same call takes it up again.
    """
