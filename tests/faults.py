"""A reader that misbehaves on pages whose text asks it to."""

import os
import signal
import time

import pymupdf

from pagemill.pipeline.jobs import worker
from pagemill.pipeline.reading import processes as readers
from pagemill.pipeline.reading.reader import Reader


def obey(page):
    order = page.get_text().strip()
    if order == "hang":
        time.sleep(600)
    if order == "crash":
        os.kill(os.getpid(), signal.SIGSEGV)
    if order == "raise":
        raise MemoryError("out of memory")


class FaultyReader(Reader):
    def read_natives(self, path, numbers):
        for number in numbers:
            obey(pymupdf.open(path)[number - 1])
        return super().read_natives(path, numbers)

    def read_short_pdfs(self, paths, most_pages):
        for path in paths:
            obey(pymupdf.open(path)[0])
        return super().read_short_pdfs(paths, most_pages)


def use_faulty_reader(monkeypatch):
    for module in (readers, worker):
        monkeypatch.setattr(module, "Reader", FaultyReader)
