"""The attributes, predictions and errors of fitted estimators."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest

import boolgrow as bg


def test_attributes_reproduce_predictions() -> None:
    data = bg.simulate(["x1 & x2", "x3 | x4"], effects=[3, -2], family="linear", columns=6, rows=4000)
    X = data.drop(columns="y")
    model = bg.LogicRegressor().fit(X, data.y)
    features = bg.RuleFeatures(rules=model.rules_).fit_transform(X, data.y)
    np.testing.assert_allclose(model.intercept_ + features @ model.coef_, model.predict(X))
    np.testing.assert_allclose(model.feature_importances_, np.array([9, 9, 4, 4, 0, 0]) / 26, atol=0.02)
    assert model.path_[model.path_.chosen].rules.tolist() == [model.rules_]
    assert model.at_size(2).rules_ == ["x1 & x2"]
    assert len(model.rules_) == len(model.terms_) == 2


def test_noise_has_no_rule() -> None:
    model = bg.LogicClassifier().fit(bg.simulate(), "y")
    assert (model.rules_, model.coef_.shape, len(model.terms_)) == ([], (0,), 0)
    assert not model.feature_importances_.any()
    assert model.predict(np.zeros((3, 20))).shape == (3,)


def test_many_classes_have_a_row_of_coefficients_each(predictors: pd.DataFrame, clinic: pd.DataFrame) -> None:
    model = bg.LogicClassifier().fit(predictors, clinic.grade)
    assert model.classes_.tolist() == [2, 3, 10]
    assert (model.coef_.shape, np.shape(model.intercept_)) == ((2, len(model.rules_)), (2,))


def test_network_exposes_its_polynomial() -> None:
    X = pd.DataFrame(np.random.default_rng(0).uniform(-1, 1, (300, 4)), columns=list("abcd"))
    model = bg.GMDHRegressor().fit(X, 5 + 3 * X.a * X.b + X.c)
    assert dict(zip(model.rules_, model.coef_, strict=True)) == pytest.approx({"a*b": 3, "c": 1})
    assert model.intercept_ == pytest.approx(5)
    # The total variances of a, b and c are 1, 1 and 1/3.
    np.testing.assert_allclose(model.feature_importances_, np.array([3, 3, 1, 0]) / 7, atol=0.04)
    assert model.path_.chosen.sum() == 1
    nonlinear = bg.GMDHRegressor().fit(X, np.sin(5 * X.a) + abs(X.b))
    assert len(nonlinear.rules_) == len(nonlinear.coef_) > 0


def test_a_series_is_forecast() -> None:
    wave = np.sin(np.arange(205) / 3)
    past = pd.DataFrame({"level": wave[:200]})
    np.testing.assert_allclose(
        bg.GMDHRegressor(lags=2).fit(past, "level").forecast(past, 5), wave[200:], atol=1e-3
    )


@pytest.mark.filterwarnings("ignore::boolgrow.Notice")
def test_survival_is_scored_by_concordance(predictors: pd.DataFrame, clinic: pd.DataFrame) -> None:
    records = clinic[["died", "days"]].to_records(index=False)
    model = bg.LogicSurvival(covariates="age").fit(predictors, records)
    risk, days, died = model.predict(predictors), clinic.days.to_numpy(), clinic.died.to_numpy()
    is_comparable = died[:, None] & ((days[:, None] < days) | ((days[:, None] == days) & ~died))
    expected = (np.sign(risk[:, None] - risk)[is_comparable].mean() + 1) / 2
    assert model.score(predictors, records) == pytest.approx(expected)
    assert model.score(clinic, ("days", "died")) == pytest.approx(expected)
    assert "<svg" in model.report(predictors, records)


def test_matched_sets_give_odds_and_no_probabilities() -> None:
    random = np.random.default_rng(0)
    y = np.tile([1, 0], 200)
    X = pd.DataFrame({"a": random.random(400) < np.where(y, 0.7, 0.3), "pair": np.arange(400) // 2})
    model = bg.LogicClassifier(strata="pair").fit(X, y)
    cases, controls = X.a.to_numpy().reshape(-1, 2).T
    odds_ratio = (cases & ~controls).sum() / (~cases & controls).sum()
    np.testing.assert_allclose(model.predict_odds(X), np.where(X.a, odds_ratio, 1), rtol=1e-5)
    with pytest.raises(bg.DataError, match="predict_odds"):
        model.predict_proba(X)


def test_model_round_trips_through_pickle_and_file(tmp_path: Path) -> None:
    data = bg.simulate("x1 & !x2", flip=0.1)
    X = data.drop(columns="y")
    model = bg.LogicClassifier().fit(X, data.y)
    model.save(tmp_path / "model.json")
    for other in (pickle.loads(pickle.dumps(model)), bg.load(tmp_path / "model.json", list(X))):
        np.testing.assert_array_equal(other.predict_proba(X.to_numpy()), model.predict_proba(X))
        np.testing.assert_array_equal(other.predict(X), model.predict(X))
    with pytest.raises(bg.DataError, match="by name"):
        bg.load(tmp_path / "model.json").predict(X.to_numpy())
    (tmp_path / "model.json").write_text("{}")
    with pytest.raises(bg.ModelFileError, match=r"model\.json"):
        bg.load(tmp_path / "model.json")


def test_file_errors_are_os_errors(tmp_path: Path) -> None:
    model, path = bg.LogicClassifier().fit(bg.simulate("x1"), "y"), tmp_path / "absent" / "model.json"
    for access_file in (model.save, bg.load):
        with pytest.raises(FileNotFoundError) as error:
            access_file(path)
        assert error.value.filename == str(path)


def test_column_names_that_resemble_flags_stay_unchanged() -> None:
    data = bg.simulate("x1", flip=0.1).rename(columns={"x1": "--max-leaves"})
    model = bg.LogicClassifier().fit(data, "y")
    assert "--max-leaves" in str(model)
    with pytest.raises(bg.DataError, match="`--max-leaves`"):
        model.predict(data.drop(columns="--max-leaves"))


def test_printing_keeps_names_as_text() -> None:
    model = bg.LogicClassifier(max_terms=1)
    assert str(model) == repr(model) == "LogicClassifier(max_terms=1)"
    assert "LogicClassifier" in model._repr_html_()
    model.fit(bg.simulate("x1 & !x2", flip=0.1).rename(columns={"x1": "<script>"}), "y")
    assert "`<script>` & !x2" in str(model)
    page = model._repr_mimebundle_()["text/html"]
    assert "&lt;script&gt;" in page and "<img" in page and "<script>" not in page + model.report()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"max_terms": 0}, bg.OptionError, "`max_terms` must be from 1 to 64"),
        ({"max_leaves": "many"}, bg.OptionError, "`max_leaves`: invalid type"),
        ({"effort": "hard"}, bg.OptionError, "expected one of `quick`"),
        ({"random_state": -1}, bg.OptionError, "`random_state`"),
        ({"n_jobs": 0}, bg.OptionError, "`n_jobs` must be from 1"),
        ({"family": "linear"}, bg.OptionError, "binary or multiclass"),
        ({"rules": "x1 &"}, bg.RuleError, "x1 &"),
        ({"covariates": ["X1"]}, bg.DataError, "did you mean `x1`"),
        ({"folds": 9}, bg.OptionError, '`select="cv"`'),
        ({"device": "tpu"}, bg.OptionError, "`device`: unknown variant"),
        ({"exclude": [99]}, bg.OptionError, "no column 99"),
    ],
)
def test_errors_are_typed_and_use_python_names(
    options: dict[str, Any], error: type[Exception], message: str
) -> None:
    with pytest.raises(error, match=message):
        bg.LogicClassifier(**options).fit(bg.simulate("x1", rows=50), "y")


def test_data_errors_name_their_cause(predictors: pd.DataFrame, clinic: pd.DataFrame) -> None:
    with pytest.raises(bg.DataError, match="row 1, column `dose`"):
        bg.LogicClassifier().fit(predictors.fillna({"dose": np.inf}), clinic.group)
    with pytest.raises(bg.OptionError, match="follow-up time"):
        bg.LogicClassifier().fit(clinic[["age", "days"]], clinic.died)
    with pytest.raises(bg.DataError, match=r"absent\.bed"):
        bg.read("absent.bed")
    model = bg.LogicClassifier().fit(predictors, clinic.group)
    with pytest.raises(bg.DataError, match="no column `site`"):
        model.predict(predictors.drop(columns="site"))
    with pytest.warns(bg.Notice, match="training did not see") as warnings:
        model.predict(predictors.assign(site="west"))
    assert warnings[0].filename == __file__


def test_survival_without_rules_matches_kaplan_meier() -> None:
    X = pd.DataFrame({"x": np.arange(200) % 2})
    model = bg.LogicSurvival().fit(X, (np.arange(1.0, 201), np.ones(200, bool)))
    assert model.predict_survival(X[:3], [0, 50, 150]) == pytest.approx(
        np.tile([1, 0.75, 0.25], (3, 1)), abs=0.005
    )
    with pytest.raises(bg.OptionError, match="longest time was 200"):
        model.predict_survival(X, 300)


def test_class_weights_are_not_treated_as_frequencies() -> None:
    X = bg.simulate(rows=400)
    y = X.pop("y")
    with pytest.raises(bg.OptionError, match="`sampling_weights` if they are survey or class weights"):
        bg.LogicClassifier().fit(X, y, sample_weight=1 + 4 * y)
    assert bg.LogicClassifier(sampling_weights=True).fit(X, y, sample_weight=1 + 4 * y).rules_ == []
