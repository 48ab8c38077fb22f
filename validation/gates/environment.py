"""The software, the weights and the device are the ones that were asked for."""

from collections.abc import Mapping
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from ...core.errors import InputError
from ...core.files import PACKAGE, read_input
from ...core.text import counted, fixed, listed
from ...evidence.record.judgements import Check
from ..rule import Rule
from .inputs import GateInputs

CHECKED_RANGES = {"tabicl": ">=2.2,<2.3", "tabpfn": ">=10.5,<10.6"}
FAST_PATH_TOLERANCES = {"float32": 1e-4, "float16": 5e-2}

LOCK = Rule(
    "environment.lock",
    "Package versions match the named lock",
    "Package versions differ from the approved ones",
    "Install the versions in the lock file, or have the lock approved anew.",
)
SHIPPED = Rule(
    "environment.lock",
    "Package versions match the lock that riskdossier ships",
    "Package versions differ from the tested ones",
    "Install from requirements.lock, or name the bank's own approved versions under `lock`.",
    "low",
    "warning",
)
WEIGHTS = Rule(
    "environment.weights",
    "Weights have the pinned digest",
    "The weights are not the pinned ones",
    "Restore the approved file, or have the new digest approved.",
)
RANGE = Rule(
    "environment.libraries",
    "tabicl and tabpfn are in the checked range",
    "A foundation-model library is outside the checked range",
    "Install a version in the range: the embeddings rely on its internals.",
)
DEVICE = Rule(
    "environment.device",
    "Every stage ran on the device that was asked for",
    "A stage did not run on the GPU",
    "Install CUDA builds of torch and XGBoost, and the cuda12 or cuda13 extra.",
)
FAST_PATH = Rule(
    "environment.fast-path",
    "The fast embedding path equals the library's own",
    "The fast embedding path disagrees with the library",
    "Install the library versions of requirements.lock, and use `compute.precision: float32`.",
)
MEMBERS = Rule(
    "environment.members",
    "A foundation model's members agree on where the positives lie",
    "A foundation model's members cancel each other in the mean embedding",
    "Set `members: 1` for that model, and compare the two runs.",
    "medium",
    "warning",
)
RULES = (LOCK, WEIGHTS, RANGE)


def read_lock(path: Path) -> dict[str, str]:
    """`name==version` lines, as pip writes them."""
    pins = {}
    for number, line in enumerate(read_input(path, "lock file").decode("utf-8-sig", "replace").splitlines(), 1):
        text = line.partition("#")[0].partition("--")[0].strip(" \t\\")
        if not text:
            continue
        try:
            requirement = Requirement(text)
            (pin,) = (each.version for each in requirement.specifier if each.operator == "==")
        except InvalidRequirement, ValueError:
            raise InputError(f"{path}, line {number}: expected `name==version`. Mend or remove the line.") from None
        if not requirement.marker or requirement.marker.evaluate():
            pins[canonicalize_name(requirement.name)] = pin
    if not pins:
        raise InputError(f"{path} pins no version. Add `name==version` lines, or remove `lock`.")
    return pins


def check(inputs: GateInputs) -> list[Check]:
    installed, families = inputs.packages, inputs.config.families
    shipped = {name: pin for name, pin in read_lock(PACKAGE / "requirements.lock").items() if name in installed}
    pins = inputs.lock or shipped
    off = [name for name, pin in pins.items() if not _within(installed.get(name), f"=={pin}")]
    observed = listed([f"{name} {installed.get(name, 'absent')} for {pins[name]}" for name in off], 30)
    checks = [
        (LOCK if inputs.lock else SHIPPED).judge(not off, observed or f"{counted(len(pins), 'package')} match", "exact")
    ]
    if not families:
        return checks
    pinned = {name: digest.lower() for name in families if (digest := inputs.config.embeddings[name].sha256)}
    wrong = [
        f"{name} has {inputs.checkpoints[name].sha256}"
        for name in pinned
        if inputs.checkpoints[name].sha256 != pinned[name]
    ]
    limit = listed([f"{name} {digest[:12]}" for name, digest in pinned.items()])
    checks.append(
        WEIGHTS.judge(not wrong, listed(wrong) or f"as pinned for {listed(list(pinned))}", limit)
        if pinned
        else WEIGHTS.skip("no `sha256` is pinned")
    )
    holds = all(_within(installed.get(name), CHECKED_RANGES[name]) for name in families)
    observed = listed([f"{name} {installed.get(name, 'absent')}" for name in families])
    return [*checks, RANGE.judge(holds, observed, listed([name + CHECKED_RANGES[name] for name in families]))]


def check_fast_path(gaps: Mapping[str, float], float_type: str) -> Check:
    """Before embedding. `gaps` has each foundation model's largest difference from its library's own path."""
    limit = FAST_PATH_TOLERANCES[float_type]
    observed = "largest difference: " + listed([f"{family} {gap:.0e}" for family, gap in gaps.items()])
    return FAST_PATH.judge(all(gap <= limit for gap in gaps.values()), observed, f"{limit:.0e}")


def check_members(cosines: Mapping[str, float | None]) -> list[Check]:
    """Each model's least cosine between two members' class directions. One member has nothing to cancel."""
    if not (found := {family: cosine for family, cosine in cosines.items() if cosine is not None}):
        return []
    observed = "least cosine: " + listed([f"{family} {fixed(cosine, 2)}" for family, cosine in found.items()])
    return [MEMBERS.judge(all(cosine > 0 for cosine in found.values()), observed, "above 0")]


def check_devices(asked: str, used: Mapping[str, str]) -> Check:
    """After training: XGBoost falls back to the CPU with no more than a warning. `used` is by stage."""
    off = [stage for stage, device in used.items() if asked != "auto" and not device.startswith(asked)]
    observed = (
        listed([f"{stage} ran on {used[stage]}" for stage in off]) or f"ran on {listed(sorted(set(used.values())))}"
    )
    return DEVICE.judge(not off, observed, asked)


def _within(version: str | None, allowed: str) -> bool:
    return version is not None and SpecifierSet(allowed).contains(version, prereleases=True)
