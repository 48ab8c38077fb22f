import errno
import os

import pytest

from riskdossier import InputError
from riskdossier.core.files import write_whole


def test_a_drive_without_hard_links_takes_a_file_once(tmp_path, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOTSUP, "no hard links")

    monkeypatch.setattr(os, "link", unsupported)
    write_whole(tmp_path / "file", b"first")
    with pytest.raises(InputError, match="never overwritten"):
        write_whole(tmp_path / "file", b"second")
    assert {each.name: each.read_bytes() for each in tmp_path.iterdir()} == {"file": b"first"}
