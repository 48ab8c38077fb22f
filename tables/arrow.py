"""Handing bytes to Arrow's threads."""

import pyarrow as pa


def arrow_reader(content: bytes) -> pa.BufferReader:
    """A copy that Arrow owns.

    Its threads may let go of a file after the read has returned. If that file is a Python object, and Python has
    begun to exit, the process aborts (apache/arrow#34314).
    """
    copy = pa.allocate_buffer(len(content))
    pa.FixedSizeBufferWriter(copy).write(content)
    return pa.BufferReader(copy)
