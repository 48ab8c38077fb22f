"""How much of an address is recorded or shown."""

import gzip
import random
import string
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml

import riskdossier
from riskdossier.core.config import load_config
from riskdossier.core.network import is_shortened, public_address
from support import SUPPLIED, cli, payments, quick_run, settings

TOKEN = "k7Qx9ZpL2vTm4RbW"


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        ("", ""),
        ("/payments.csv?sig=1#part", "/payments.csv"),
        (f"/s/{TOKEN}/Card%20transactions_2024-q1.csv.gz", "/.../Card%20transactions_2024-q1.csv.gz"),
        (f"/{TOKEN}", "/..."),
        (f"/{TOKEN}/", "/..."),
        (f"/{TOKEN}.csv", "/..."),
        (f"/payments-{TOKEN}.csv", "/..."),
        (f"/payments.csv;jsessionid={TOKEN}", "/..."),
        (f"/{TOKEN}%2Fpayments.csv", "/..."),
        ("/3f2b8c1e-9d4a-4c6b-8e2f-1a7d5c3b9e04.parquet", "/..."),
        ("/4821-9930-1174.csv", "/..."),
        ("/opensesame", "/..."),
        ("/secrettoken.csv", "/..."),
    ],
)
def test_only_the_host_and_a_plain_file_name_are_shown(path, shown):
    assert public_address(f"https://user:{TOKEN}@data.invalid:8443{path}") == f"https://data.invalid:8443{shown}"
    assert is_shortened(f"https://data.invalid:8443{shown}") == (shown != "/payments.csv")


@pytest.mark.parametrize("alphabet", [string.ascii_lowercase, "0123456789abcdef", string.ascii_letters, string.digits])
def test_no_random_name_is_shown(alphabet):
    seeded = random.Random(0)
    tokens = ["".join(seeded.choices(alphabet, k=16)) for _ in range(500)]
    assert {public_address(f"https://data.invalid/{each}.csv") for each in tokens} == {"https://data.invalid/..."}


def test_every_address_in_the_config_is_shortened(tmp_path):
    more = {"compute": {"scheduler": f"tls://cluster.invalid/{TOKEN}"}}
    more |= {"embeddings": {"tabicl": {"weights": f"https://data.invalid/{TOKEN}/model.ckpt"}}}
    config = settings(tmp_path, data={"path": f"https://user:{TOKEN}/more@data.invalid/a.csv"}, **more, **SUPPLIED)
    assert TOKEN not in str(load_config(config).recorded())


@pytest.mark.parametrize("path", [f"{TOKEN}/payments.csv.gz", f"share/{TOKEN}.csv.gz"])
def test_a_token_in_the_path_reaches_no_record_or_message(tmp_path, path):
    (served := tmp_path / "served" / path).parent.mkdir(parents=True)
    served.write_bytes(gzip.compress(payments().to_csv(index=False).encode()))
    quiet = type("Quiet", (SimpleHTTPRequestHandler,), {"log_message": lambda *_: None})
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(quiet, directory=tmp_path / "served")) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/{path}"
        made = quick_run(settings(tmp_path, data={"path": url}, **SUPPLIED), tmp_path / "out").path
        asked, started = cli("reproduce", made), cli("init", url, "--out", tmp_path / "c.yml")
        reproduced = riskdossier.reproduce(made, data=url)
        served.write_bytes(b"not gzip")
        damaged, absent = cli("reproduce", made, "--data", url), cli("reproduce", made, "--data", f"{url}.zip")
        server.shutdown()
    assert TOKEN not in (made / "evidence.json").read_text() + str([asked, started, damaged, absent])
    assert (asked[0], started[0], damaged[0], absent[0]) == (2, 0, 2, 3) and "--data" in asked[1] and reproduced
    assert yaml.safe_load((tmp_path / "c.yml").read_text())["data"]["path"] == url
