"""The estimators follow scikit-learn's conventions."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import boolgrow as bg

pytestmark = pytest.mark.filterwarnings("ignore::boolgrow.Notice")

ESTIMATORS = [
    bg.LogicClassifier(),
    bg.LogicRegressor(),
    bg.GMDHClassifier(),
    bg.GMDHRegressor(),
    bg.RuleFeatures(),
]


def get_expected_failures(estimator: Any) -> dict[str, str]:
    if not isinstance(estimator, bg.GMDHClassifier | bg.GMDHRegressor):
        return {}
    reason = "a network is sized on checking rows, which can split the repeats of a row but not its weight"
    return {f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in ("dense", "sparse")}


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=get_expected_failures)  # type: ignore[untyped-decorator]
def test_check_estimator(estimator: Any, check: Callable[[Any], None]) -> None:
    check(estimator)


def test_rules_become_features_in_a_pipeline(predictors: pd.DataFrame, clinic: pd.DataFrame) -> None:
    pipeline = make_pipeline(bg.RuleFeatures(), LogisticRegression()).set_output(transform="pandas")
    assert pipeline.fit(predictors, clinic.group).score(predictors, clinic.group) > 0.9
    transformer = bg.RuleFeatures(rules=["flag & age >= 50", "rs1 = 2"]).set_output(transform="pandas")
    features = transformer.fit_transform(predictors, clinic.group)
    assert list(features) == ["flag & age >= 50", "rs1 = 2"]
    np.testing.assert_array_equal(features.T, [clinic.flag & (clinic.age >= 50), clinic.rs1 == 2])


def test_a_grid_search_runs_in_two_processes(predictors: pd.DataFrame, clinic: pd.DataFrame) -> None:
    search = GridSearchCV(
        bg.LogicClassifier(main_effects="none"), {"max_leaves": [1, 3]}, cv=3, n_jobs=2, scoring="roc_auc"
    )
    search.fit(predictors, clinic.group)
    assert search.best_params_ == {"max_leaves": 3}
    assert search.best_score_ > 0.85


def test_a_clone_has_the_parameters_and_no_model(predictors: pd.DataFrame, clinic: pd.DataFrame) -> None:
    fitted = bg.LogicSurvival(covariates=["age"], max_terms=2).fit(predictors, (clinic.days, clinic.died))
    cloned = clone(fitted)
    assert cloned.get_params() == fitted.get_params()
    assert not hasattr(cloned, "rules_")
    assert cross_val_score(cloned, predictors, clinic[["days", "died"]], cv=3).min() > 0.55


def test_a_packed_table_is_split_into_folds() -> None:
    table = bg.simulate("x1 & !x2", rows=300, packed=True)
    assert cross_val_score(bg.LogicClassifier(exclude="y"), table, table["y"], cv=3).tolist() == [1, 1, 1]
