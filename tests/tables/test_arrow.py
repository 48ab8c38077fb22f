import sys

import pandas as pd
import pyarrow as pa

from riskdossier.tables.arrow import arrow_reader
from riskdossier.validation.score_table import ScoreTable


def test_arrow_holds_no_python_object_that_its_threads_could_free_at_exit():
    content = bytes(range(200))
    references = sys.getrefcount(content)
    reader = arrow_reader(content)
    assert sys.getrefcount(content) == references
    assert reader.read() == content


def test_stored_scores_are_read_from_arrows_own_memory(monkeypatch):
    given, read = [], pd.read_parquet
    monkeypatch.setattr(pd, "read_parquet", lambda source: given.append(source) or read(source))
    frame = pd.DataFrame({"label": [0, 1]})
    assert ScoreTable.from_bytes(frame.to_parquet(), 0).frame.equals(frame)
    assert [type(source) for source in given] == [pa.BufferReader]
