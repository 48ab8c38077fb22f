"""What makes an embedding useful to trees: `python benchmarks/embedding_uses.py [SEED ...]`.

Each use is a bag on the same samples, with the settings that did best on the raw features. The weights are the compact
ones, with four members. A figure is the gain in average precision over the raw features alone.
"""

import sys
from dataclasses import replace
from pathlib import Path

import design_tables
import numpy as np
import pandas as pd
import torch
import xgboost
from sklearn.decomposition import PCA

from riskdossier.core.config import FAMILIES, EmbeddingConfig, Family
from riskdossier.pipeline.foundation.checkpoints import find_checkpoint
from riskdossier.pipeline.foundation.context import Context
from riskdossier.pipeline.models.design import DesignMatrix
from riskdossier.pipeline.models.learners import TrainingRows, draw_boosting
from riskdossier.pipeline.models.learners.xgboost import bin_edges, fit, load
from riskdossier.pipeline.training.sampling import class_capped_sample, importance_samples
from riskdossier.validation.statistics.ranking import average_precision_and_auc

MEMBERS, CONTEXT_ROWS, BAG, TRAIN_NEGATIVES, JUDGED_NEGATIVES = 4, 600, 8, 1500, 6000
SHUFFLES = {"all members": (True, True), "one class order": (False, True), "one class and column order": (False, False)}


def class_distance(embedded: np.ndarray, positive: np.ndarray) -> float:
    """Between the classes' means, in units of the negatives' spread."""
    gap = embedded[positive].mean(0) - embedded[~positive].mean(0)
    return float(np.linalg.norm(gap) / np.sqrt(embedded[~positive].var(0).sum()))


def best_settings(table: design_tables.Table, random: np.random.Generator) -> list[dict[str, float]]:
    """A bag's worth out of 32, by the later half of the training rows."""
    earlier, later = np.array_split(table.train, 2)
    design, kinds = DesignMatrix(table.features, ""), np.zeros(table.features.shape[1], bool)
    ((rows, weight),) = importance_samples(design, table.positive, table.weight, earlier, TRAIN_NEGATIVES, 0, 1)
    known = TrainingRows(table.features[rows], table.positive[rows], weight, kinds, "cpu", 1, 0)

    def quality(settings: dict[str, float]) -> float:
        log_odds = load(fit(known, settings)[0], "cpu", 1)(table.features[later])
        return average_precision_and_auc(table.positive[later], log_odds, table.weight[later])[0]

    return sorted((draw_boosting(random) for _ in range(32)), key=quality)[-BAG:]


def try_uses(name: str, seed: int) -> list[dict]:
    table, random = design_tables.load(name), np.random.default_rng(seed)
    design, labels = DesignMatrix(table.features, name), (table.positive, table.weight)
    drawn_rows = [
        importance_samples(design, *labels, table.train, TRAIN_NEGATIVES, BAG * seed + at, 1)[0] for at in range(BAG)
    ]
    train = np.unique(np.concatenate([rows for rows, _ in drawn_rows]))
    samples = [(np.searchsorted(train, rows), weight) for rows, weight in drawn_rows]
    judged, judged_weight = importance_samples(design, *labels, table.judged, JUDGED_NEGATIVES, seed, 1)[0]
    raw, positive, known = table.features[np.r_[train, judged]], table.positive[train], len(train)
    settings = best_settings(table, random)

    def quality(*added: np.ndarray, a_tree: int = 0, a_member: int = 0) -> float:
        """A tree, or a member of the bag, may be held to a random few of the added columns."""
        features, log_odds, kinds = np.hstack([raw, *added]), 0, np.zeros(raw.shape[1], bool)
        for at, (drawn, (rows, weight)) in enumerate(zip(settings, samples, strict=True)):
            derived = np.random.default_rng([seed, at]).permutation(np.arange(raw.shape[1], features.shape[1]))
            used = features[:, np.r_[: raw.shape[1], derived[: a_member or None]]]
            chance = np.where(np.arange(used.shape[1]) < raw.shape[1], 1, a_tree / len(derived) if a_tree else 1)
            member = TrainingRows(used[rows], positive[rows], weight, kinds, "cpu", 1, at)
            bins = xgboost.QuantileDMatrix(bin_edges(member), nthread=1)
            matrix = xgboost.QuantileDMatrix(
                member.features, member.positive, weight=weight, feature_weights=chance, ref=bins, nthread=1
            )
            each = dict(drawn) | {"objective": "binary:logistic", "nthread": 1, "seed": at}
            each["scale_pos_weight"] = member.positive_weight(each.pop("balance"))
            each["colsample_bytree"] *= chance.mean()
            booster = xgboost.train(each, matrix, int(each.pop("trees")))
            log_odds += booster.inplace_predict(used[known:], predict_type="margin")
        return average_precision_and_auc(table.positive[judged], np.asarray(log_odds), judged_weight)[0]

    def uses(family: Family) -> dict[str, float]:
        rows = class_capped_sample(table.positive, table.context, CONTEXT_ROWS, random)
        checkpoint = find_checkpoint(family, EmbeddingConfig(weights="compact"), Path())[0]
        context = Context(family, checkpoint, table.features[rows], table.positive[rows], MEMBERS, seed)
        models = {
            key: replace(context, shuffle_classes=classes, shuffle_columns=columns).fit()
            for key, (classes, columns) in SHUFFLES.items()
        }
        means = {key: model.embed(raw) for key, model in models.items()}
        agreeing, log_odds = means["one class order"], models["one class order"].margins(raw).mean(1, keepdims=True)
        components = PCA(8, svd_solver="full").fit(agreeing[:known]).transform(agreeing)
        found = {f"mean, {key}": quality(each) for key, each in means.items()} | {
            "8 columns a tree": quality(agreeing, a_tree=8),
            "4 columns a member": quality(agreeing, a_member=4),
            "8 columns a member": quality(agreeing, a_member=8),
            "16 columns a member": quality(agreeing, a_member=16),
            "8 components": quality(components),
            "log-odds": quality(log_odds),
            "log-odds and 8 components": quality(log_odds, components),
        }
        distances = {f"distance, {key}": class_distance(each[:known], positive) for key, each in means.items()}
        return {key: value - alone for key, value in found.items()} | distances

    alone = quality()
    return [{"table": name, "family": family, "seed": seed, "raw": alone} | uses(family) for family in FAMILIES]


if __name__ == "__main__":
    torch.set_num_threads(1)
    results = []
    for seed in map(int, sys.argv[1:] or "0123"):
        for table_name in design_tables.NAMES:
            results += try_uses(table_name, seed)
            print(results[-2:], file=sys.stderr, flush=True)
    frame = pd.DataFrame(results).drop(columns="seed")
    print(frame.groupby(["family", "table"]).mean().T.round(3).to_string())
    print(frame.drop(columns="table").groupby("family").agg(["mean", "sem"]).stack(level=0).round(3).to_string())
