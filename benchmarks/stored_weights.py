"""Writing a logistic regression into mcn_lib/tagging/appraisal.json."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from mcn_lib.tagging import appraisal


def store_fit(kind: str, names: Sequence[str], features: np.ndarray, outcomes: np.ndarray) -> None:
    scales = np.maximum(features.std(axis=0), 1e-6)
    fit = LogisticRegression(max_iter=1000).fit(features / scales, outcomes)
    values = (*(fit.coef_[0] / scales), fit.intercept_[0])
    weights = {name: round(float(value), 2) for name, value in zip((*names, "bias"), values, strict=True)}
    path = Path(appraisal.__file__).with_suffix(".json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {kind: weights}, indent=2) + "\n")
    print(f"{len(outcomes):,} examples, {outcomes.sum():,} positive: {weights}")
