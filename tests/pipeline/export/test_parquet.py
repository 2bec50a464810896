"""Pages as Parquet."""

import io

import pyarrow.parquet as pq

from pagemill.pipeline.export.parquet import write_pages_parquet
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.page import Page


def test_pages_are_exported_even_if_none_has_a_word():
    file = io.BytesIO()
    write_pages_parquet(iter([(Document("id", "contract.pdf"), Page(1, "failed", "native", "crashed"))]), file)

    assert pq.read_table(file, columns=["status", "words"]).to_pylist() == [{"status": "failed", "words": []}]
