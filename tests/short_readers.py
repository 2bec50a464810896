"""Readers whose process is short of something, in a module that the child can import."""

import os
import resource
import signal
from pathlib import Path

import psutil

from pagemill.pipeline.reading.reader import Reader


def without_disk(options):
    resource.setrlimit(resource.RLIMIT_FSIZE, (16, 16))
    return Reader(options)


def without_handles(options):
    resource.setrlimit(resource.RLIMIT_NOFILE, (3, 3))
    return Reader(options)


def without_memory(options):
    most = psutil.Process().memory_info().vms + 8 * 1024**2
    resource.setrlimit(resource.RLIMIT_AS, (most, most))
    return Reader(options)


def killed_in_first_second_reading(options):
    from pagemill.pipeline.reading import second_reading

    mark = Path(os.environ["KILLED_MARK"])

    def die(*arguments):
        mark.touch()
        os.kill(os.getpid(), signal.SIGKILL)

    if not mark.exists():
        second_reading.read_again = die
    return Reader(options)
