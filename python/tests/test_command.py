"""Python and the command give the same results, and share one model file."""

import io
import json
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest

import boolgrow as bg

pytestmark = pytest.mark.filterwarnings("ignore::boolgrow.Notice")

ESTIMATORS_BY_COMMAND = {
    "fit --target group": bg.LogicClassifier(),
    "fit --target group --adjust age --holdout 0.3 --seed 7": bg.LogicClassifier(
        covariates="age", holdout=0.3, random_state=7
    ),
    "fit --target group --bags 4 --weights weight": bg.LogicClassifier(bags=4),
    "fit --target group --method farlow --exclude dose": bg.LogicClassifier(method="farlow", exclude="dose"),
    "fit --target grade --family multiclass": bg.LogicClassifier(),
    "fit --target level --categorical rs1": bg.LogicRegressor(categorical="rs1"),
    "fit --target visits --family poisson": bg.LogicRegressor(family="poisson"),
    "fit --target died --time days": bg.LogicSurvival(),
    "poly --target level": bg.GMDHRegressor(),
    "poly --target group --method ivakhnenko": bg.GMDHClassifier(method="ivakhnenko"),
}


@pytest.mark.parametrize("command_line", ESTIMATORS_BY_COMMAND)
def test_model_file_matches_command(
    command_line: str,
    predictors: pd.DataFrame,
    clinic: pd.DataFrame,
    run_command: Callable[..., str],
    tmp_path: Path,
) -> None:
    clinic, arguments = clinic.astype({"died": int}), command_line.split()
    response_columns = [
        arguments[index + 1]
        for index, argument in enumerate(arguments)
        if argument in ("--target", "--time", "--weights")
    ]
    clinic[[*predictors, *response_columns]].to_csv(tmp_path / "data.csv", index=False)
    run_command(*arguments, "data.csv", "--out", "command.json")
    y = (clinic.days, clinic.died) if "days" in response_columns else clinic[response_columns[0]]
    model = ESTIMATORS_BY_COMMAND[command_line].fit(
        predictors, y, clinic.weight if "weight" in response_columns else None
    )
    model.save(tmp_path / "python.json")
    assert (tmp_path / "python.json").read_bytes() == (tmp_path / "command.json").read_bytes()

    printed = pd.read_csv(io.StringIO(run_command("predict", "python.json", "data.csv")))
    loaded = bg.load(tmp_path / "command.json")
    assert type(loaded) is type(model)
    for estimator, X in [(model, predictors), (loaded, clinic), (loaded, tmp_path / "data.csv")]:
        pd.testing.assert_series_equal(
            pd.Series(estimator.predict(X)), printed.prediction, check_names=False, check_dtype=False
        )
        if hasattr(estimator, "classes_"):
            expected = printed[[f"p_{label}" for label in estimator.classes_]]
            np.testing.assert_allclose(estimator.predict_proba(X), expected, atol=1e-9)


def test_analyses_match_command(run_command: Callable[..., str], tmp_path: Path) -> None:
    run_command(
        "simulate", "--rule", "x1 & !x2", "--flip", 0.3, "--rows", 300, "--seed", 3, "--out", "data.csv"
    )
    data = bg.simulate("x1 & !x2", flip=0.3, rows=300, random_state=3)
    pd.testing.assert_frame_equal(data, pd.read_csv(tmp_path / "data.csv"), check_dtype=False)

    def run_analysis(*arguments: object) -> Any:
        return json.loads(run_command(*arguments, "data.csv", "--target", "y", "--json"))

    hits, command_scan = bg.scan(data, "y", order=3, top=5), run_analysis("scan", "--order", 3, "--top", 5)
    assert hits[["a", "b", "c"]].values.tolist() == [hit["columns"] for hit in command_scan["hits"]]
    assert hits.p.tolist() == [hit["p"] for hit in command_scan["hits"]]
    assert hits.attrs["tests"] == 20 * 19 * 18 // 6
    test = bg.permutation_test(data.drop(columns="y"), data.y, permutations=19)
    assert test.null_statistics.tolist() == [run_analysis("test", "--permutations", 19)["null_statistics"]]
    polynomial_options: dict[str, Any] = {"poly": True, "method": "ivakhnenko"}
    for flags, options in [((), {}), (("--poly", "ivakhnenko"), polynomial_options)]:
        scores, expected = (
            bg.cross_validate(data, "y", folds=3, **options),
            run_analysis("cv", "--folds", 3, *flags),
        )
        assert scores.auc.to_dict() == {row["size"]: row["auc"] for row in expected["sizes"]}
        assert scores.attrs["chosen"] == expected["chosen"]


def test_the_command_is_installed_and_starts_without_numpy() -> None:
    program = Path(sysconfig.get_path("scripts"), "boolgrow")
    assert subprocess.check_output([program, "--version"], text=True).split() == ["boolgrow", bg.__version__]
    assert subprocess.run([program, "fit"], capture_output=True).returncode == 2
    subprocess.run(
        [sys.executable, "-c", "import sys, boolgrow.__main__; assert 'numpy' not in sys.modules"], check=True
    )
