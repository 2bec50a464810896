"""Calls that fail, in a module that a reader's child process can import."""

from pagemill.pipeline.types.errors import UnreadableError


def stumble(host, text):
    raise ValueError(text)


def refuse(host):
    raise UnreadableError("damaged_file", "The file is damaged.")
