"""Reading a bank's policy file, and the expectation suite that it names."""

from dataclasses import dataclass
from pathlib import Path

from ..core.errors import InputError
from ..core.files import read_input, sha256
from ..core.settings import parse_yaml
from ..evidence.record.inputs import PolicyFacts
from .policy import DEFAULT, Policy, policy_from
from .suite import SuiteEntry, parse_suite


@dataclass(frozen=True)
class LoadedPolicy:
    rules: Policy
    facts: PolicyFacts
    suite: tuple[SuiteEntry, ...] = ()
    content: bytes = b""
    """The bank's own file. Empty for the default policy."""


def load_policy(path: Path | None) -> LoadedPolicy:
    file = path or DEFAULT
    content = read_input(file, "policy")
    if not content.strip():
        raise InputError(f"{file} is empty. Restore it, or remove `policy` from the config to use the default.")
    rules = policy_from(parse_yaml(content, file), file)
    suite, digest = (), None
    if rules.expectations:
        suite_file = file.parent / rules.expectations
        suite_content = read_input(suite_file, "expectation suite")
        suite, digest = parse_suite(suite_content, suite_file), sha256(suite_content)
    name = path.name if path else "the default policy"
    facts = PolicyFacts(name=name, sha256=sha256(content), suite_sha256=digest, values=rules.model_dump(mode="json"))
    return LoadedPolicy(rules, facts, suite, content if path else b"")
