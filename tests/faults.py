"""A reader that misbehaves on pages whose text asks it to."""

import os
import signal
import time

import pymupdf

from pagemill.pipeline.jobs import worker
from pagemill.pipeline.reading import processes as readers
from pagemill.pipeline.reading.reader import Reader


class FaultyReader(Reader):
    def read_native(self, path, number):
        order = pymupdf.open(path)[number - 1].get_text().strip()
        if order == "hang":
            time.sleep(600)
        if order == "crash":
            os.kill(os.getpid(), signal.SIGSEGV)
        if order == "raise":
            raise MemoryError("out of memory")
        return super().read_native(path, number)


def use_faulty_reader(monkeypatch):
    for module in (readers, worker):
        monkeypatch.setattr(module, "Reader", FaultyReader)
