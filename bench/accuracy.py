"""Held-out accuracy of boolgrow on a CSV file, beside scikit-learn's models.

Two classes are scored by AUC, with logic models. Numbers are scored by R², with polynomial networks.
Every method sees the same three folds, drawn four times if a table of classes has under 600 rows.
Needs pandas and scikit-learn.

    python bench/accuracy.py power_plant.csv --target PE
"""

import argparse
import io
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, RepeatedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.tree import DecisionTreeClassifier

CLASSIFICATION_METHODS = ["fit --select cv", "fit --bags 100"]
REGRESSION_METHODS = [f"poly --method {method}" for method in ("grow", "ivakhnenko", "combi")]


def fit_and_predict(
    binary: str, method: str, train: pd.DataFrame, test: pd.DataFrame, target: str
) -> pd.Series:
    """Fits `train`, and returns the value, or the probability of class 1, in each row of `test`."""
    with tempfile.TemporaryDirectory() as directory:
        model = str(Path(directory) / "model.json")
        fit = [binary, *method.split(), "-", "--target", target, "--out", model]
        subprocess.run(fit, input=train.to_csv(index=False), capture_output=True, text=True, check=True)
        predict_command = [binary, "predict", model, "-"]
        process = subprocess.run(
            predict_command, input=test.to_csv(index=False), capture_output=True, text=True, check=True
        )
    return pd.read_csv(io.StringIO(process.stdout)).iloc[:, -1]


def create_peer_models(has_classes: bool) -> dict[str, Any]:
    if has_classes:
        sizes = {"max_leaf_nodes": [2, 4, 8, 16, 32, 64]}
        tree = GridSearchCV(DecisionTreeClassifier(random_state=0), sizes, scoring="roc_auc")
        return {"tree": tree, "forest": RandomForestClassifier(random_state=0)}
    ridge = make_pipeline(StandardScaler(), PolynomialFeatures(2), RidgeCV(np.logspace(-3, 3, 13)))
    return {"ridge": ridge, "boosting": HistGradientBoostingRegressor(random_state=0)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--target", help="default: the last column")
    parser.add_argument("--exclude", nargs="*", default=[])
    parser.add_argument("--binary", default="target/release/boolgrow")
    options = parser.parse_args()
    table = pd.read_csv(options.data, na_values="?").rename(columns=str.strip).drop(columns=options.exclude)
    target = options.target or table.columns[-1]
    has_classes = table[target].nunique() == 2
    if has_classes:
        table[target] = pd.factorize(table[target], sort=True)[0]
    x, y = table.drop(columns=target), table[target]
    # The peers also get an indicator for each level of text, and for each value of a column that has few.
    discrete_columns = x.loc[:, has_classes & x.nunique().between(3, 10)].select_dtypes("number").astype(str)
    features = pd.get_dummies(x.join(discrete_columns.add_suffix(" ="))).to_numpy(float)

    score, scores = roc_auc_score if has_classes else r2_score, []
    repeat_count = 4 if has_classes and len(table) < 600 else 1
    for train, test in RepeatedKFold(n_splits=3, n_repeats=repeat_count, random_state=0).split(table):
        predictions = {
            method: fit_and_predict(options.binary, method, table.iloc[train], x.iloc[test], target)
            for method in (CLASSIFICATION_METHODS if has_classes else REGRESSION_METHODS)
        }
        for name, peer in create_peer_models(has_classes).items():
            peer.fit(features[train], y.iloc[train])
            predictions[name] = (
                peer.predict_proba(features[test])[:, 1]
                if has_classes
                else peer.fit_and_predict(features[test])
            )
        scores.append({name: score(y.iloc[test], values) for name, values in predictions.items()})
    print(*(f"{name} {mean:.4f}" for name, mean in pd.DataFrame(scores).mean().items()), sep=" | ")


if __name__ == "__main__":
    main()
