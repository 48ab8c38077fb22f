import shutil

import numpy as np

from riskdossier.pipeline.runtime.cache import Cache, digest
from support import cli


def test_the_cache_counts_trims_and_clears_only_what_it_wrote(tmp_path, monkeypatch):
    monkeypatch.setenv("RISKDOSSIER_HOME", str(tmp_path))
    (folder := tmp_path / "cache").mkdir()
    cache, entry = Cache(folder), folder / digest("entry")
    cache.put(entry.name, {"values": np.arange(1000)})
    (folder / "notes.txt").write_text("mine")
    (folder / digest("named like an entry")).write_bytes(bytes(100_000))
    (folder / digest("empty")).touch()
    (folder / digest("folder")).mkdir()
    (folder / digest("link")).symlink_to(shutil.copy(entry, folder / "backup"))
    np.savez(folder / "arrays.npz", values=np.arange(3))
    others = set(folder.iterdir()) - {entry}
    assert cache.size() == entry.stat().st_size
    monkeypatch.setenv("RISKDOSSIER_CACHE_GB", str(50_000 / 2**30))
    Cache(folder).put(digest("another"), {"values": np.arange(1000)})
    assert cache.get(entry.name) and others < set(folder.iterdir())
    for name in (digest("truncated"), ".partial-0123456789abcdef"):
        (folder / name).write_bytes(entry.read_bytes()[:2000])
    assert cli("cache", "--clear")[0] == 0 and set(folder.iterdir()) == others
