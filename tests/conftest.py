import os
import shutil

import pytest
from hypothesis import settings as hypothesis_settings

# Test processes always share the cores, so a waiting OpenMP thread should not spin at all.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"

import riskdossier
from riskdossier.validation import expectations
from support import STORED, SUPPLIED, settings

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RISKDOSSIER_HOME", str(folder := tmp_path_factory.mktemp("home")))
        yield folder


@pytest.fixture(scope="session", autouse=True)
def _shared_expectations_worker():
    """Starting it takes two seconds, which each run would otherwise pay."""
    with expectations.worker_running():
        yield


@pytest.fixture(scope="session")
def _sealed(tmp_path_factory, home):
    folder = tmp_path_factory.mktemp("sealed")
    return riskdossier.run(
        settings(folder, data={"segments": ["channel"], "amount": "amount"}, **SUPPLIED), folder / "dossier"
    ).path


@pytest.fixture
def dossier(_sealed, tmp_path):
    """A copy to do harm to."""
    return shutil.copytree(_sealed, tmp_path / "dossier")


@pytest.fixture
def stored_trust(tmp_path):
    """A copy, since verifying writes beside the trust file."""
    return shutil.copy(STORED / "trust.json", tmp_path / "stored-trust.json")


@pytest.fixture
def team(tmp_path, home, _sealed):
    """A trust file with the runner's key and one key for each role, and a way to sign with them."""

    class Team:
        file = tmp_path / "trust.json"

        def add(self, name, *roles, person=None, **more):
            public = riskdossier.keygen(tmp_path / f"{name}.pem")
            riskdossier.trust(public, person=person or name, roles=roles, file=self.file, **more)

        def sign(self, folder, role, decision, key=None, **more):
            return riskdossier.sign(
                folder, role=role, decision=decision, key=tmp_path / f"{key or role}.pem", trust=self.file, **more
            )

        def approve(self, folder, until, reason="Mitigated", **more):
            self.sign(folder, "developer", "submit")
            self.sign(folder, "validator", "recommend")
            self.sign(folder, "approver", "approve", until=until, reason=reason, **more)

        def act(self, action, folder, finding, key, **more):
            given = {"text": "As agreed", "trust": self.file} | more
            return riskdossier.finding(action, folder, finding, key=tmp_path / f"{key}.pem", **given)

        def raise_finding(self, folder, key="validator", **more):
            terms = {"severity": "high", "title": "No fallback", "owner": "Operations"} | more
            return self.act("add", folder, None, key, **terms)

        def verify(self, folder, **more):
            return riskdossier.verify(folder, trust=self.file, **more)

    made = Team()
    riskdossier.trust(home / "runner.pub", person="runner", roles=["runner"], file=made.file)
    for role in ("developer", "validator", "approver"):
        made.add(role, role)
    return made


@pytest.fixture(scope="session")
def full_size(tmp_path_factory):
    from functools import cache

    from untrained import write_full_size

    folder = tmp_path_factory.mktemp("weights")
    return cache(lambda family: write_full_size(family, folder))
