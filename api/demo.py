"""`demo`: the whole job on simulated payments, or on a simulated loan book."""

from pathlib import Path

from ..core.files import PACKAGE, home, write_whole
from ..core.model_kind import known_kind
from ..core.progress import Progress, silent
from ..tables.simulate import simulate
from .run import RunResult, run

DEMO_ROWS = 60_000
DEMO = PACKAGE / "templates" / "demo.yml"
CREDIT_DEMO = DEMO.with_name("demo-credit.yml")
TRAINED_UNTIL = "2022-06-30"
"""As that config states."""


def demo(out: Path | str = "demo-dossier", *, kind: str = "fraud", progress: Progress = silent) -> RunResult:
    """The whole job on simulated payments and the compact weights, or the validation of a simulated PD model."""
    if known_kind(kind) == "credit":
        config, files = CREDIT_DEMO, _loan_book()
    else:
        config, files = DEMO, {"simulated-payments.parquet": simulate(DEMO_ROWS).to_parquet()}
    folder = home() / "demo"  # kept, so that `reproduce` finds the table
    for name, content in (files | {config.name: config.read_bytes()}).items():
        write_whole(folder / name, content, replace=True)
    return run(folder / config.name, out, progress=progress)


def _loan_book() -> dict[str, bytes]:
    """The loans with the old scorecard's points, and the model that a developer might propose in its place."""
    import xgboost

    loans = simulate(DEMO_ROWS, scores=True, kind="credit").drop(columns=["pd", "rating"])
    earlier = loans[loans["originated"] <= TRAINED_UNTIL]
    features = earlier.drop(columns=["loan_id", "originated", "sex", "age", "scorecard", "default"])
    model = xgboost.XGBClassifier(
        n_estimators=200,
        max_depth=2,
        learning_rate=0.05,
        min_child_weight=5,
        enable_categorical=True,
        monotone_constraints={"debt_to_income": 1, "arrears_last_year": 1, "income": -1},
    ).fit(features, earlier["default"])
    return {"simulated-loans.parquet": loans.to_parquet(), "pd-model.ubj": bytes(model.get_booster().save_raw())}
