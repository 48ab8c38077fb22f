import pytest

from riskdossier.core.settings import Settings
from riskdossier.validation.policy import Looser, Policy, direction


def keys(block, prefix=""):
    for name, field in block.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, Settings):
            yield from keys(field.annotation, f"{prefix}{name}.")
        else:
            yield prefix + name


def test_every_limit_says_which_way_is_looser():
    assert [key for key in keys(Policy) if direction(key) is None] == []
    assert [key for key in keys(Policy) if direction(key) is Looser.NEVER] == ["waivers", "expectations"]


def test_floors_loosen_downwards_and_all_other_numbers_upwards():
    numbers = [key for key in keys(Policy) if key.startswith(("gates.", "criteria."))]
    assert {key: direction(key) for key in numbers} == {
        key: Looser.WHEN_LOWER if ".min_" in key else Looser.WHEN_HIGHER for key in numbers
    }


@pytest.mark.parametrize(
    ("key", "tight", "loose"),
    [
        ("criteria.min_lift", 2, 1.5),
        ("criteria.score_psi", 0.1, 0.2),
        ("criteria.score_psi", 0.1, None),
        ("min_group_rows", 50, 500),
        ("review.moved_bar", True, False),
        ("review.changes", ["data", "seed"], ["data"]),
        ("review.new_finding", "low", "high"),
        ("severities.drift.score", "high", "low"),
    ],
)
def test_only_one_way_loosens(key, tight, loose):
    assert direction(key).between(tight, loose) and not direction(key).between(loose, tight)
