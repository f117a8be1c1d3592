"""Every kind of input gives the model of the same cells."""

import pickle
import tracemalloc
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse

import boolgrow as bg
from boolgrow._dataset import build_dataset

pytestmark = pytest.mark.filterwarnings("ignore::boolgrow.Notice")


def round_trip_values(X: Any) -> Any:
    """The values of `X` after conversion to a table and back."""
    table = build_dataset(X, {}).data
    assert not isinstance(table, bg.File)
    return bg.Table(table).to_pandas().to_numpy(float, na_value=np.nan)


@pytest.mark.parametrize(
    "dtype", ["?", "u1", "i1", "u2", "i2", "i4", "i8", "u8", "f2", "f4", "f8", ">f8", "O"]
)
@pytest.mark.parametrize("rows", [2, 65, 1100])
def test_arrays_of_any_dtype_and_order_keep_their_values(dtype: str, rows: int) -> None:
    random = np.random.default_rng(rows)
    X = random.integers(0, [2, 3, 9] * 7, (rows, 21)).astype(dtype)
    X[-1, 0] = 5
    if X.dtype.kind in "fO":
        X[random.random(X.shape) < 0.05] = np.nan
    for view in (X, np.asfortranarray(X), X[::-1, ::2], pd.DataFrame(X, copy=False)):
        np.testing.assert_array_equal(round_trip_values(view), np.asarray(view, float))


def test_large_inputs_keep_their_values() -> None:
    X = np.random.default_rng(0).integers(0, [2, 3, 9] * 4, (100_001, 12), dtype=np.int8)
    frames = pd.DataFrame(X), pd.DataFrame(X, copy=False), pl.DataFrame(X), scipy.sparse.csr_array(X)
    for data in (X, np.asfortranarray(X), *frames):
        np.testing.assert_array_equal(round_trip_values(data), X)


def test_masked_and_duplicate_entries_are_converted() -> None:
    np.testing.assert_array_equal(
        round_trip_values(np.ma.masked_equal([[1, 9], [0, 1]], 9)), [[1, np.nan], [0, 1]]
    )
    repeated = scipy.sparse.csc_array(([1.0, 1.0, np.nan], [0, 0, 1], [0, 2, 3]), shape=(2, 2))
    np.testing.assert_array_equal(round_trip_values(repeated), [[2, 0], [0, np.nan]])
    assert repeated.nnz == 3


def test_frames_of_either_library_give_one_model(predictors: pd.DataFrame, clinic: pd.DataFrame) -> None:
    predictors = predictors.assign(
        flag=predictors.flag.astype(object).mask(clinic.index % 50 == 0),
        rs1=predictors.rs1.mask(clinic.index % 60 == 0),
        seen=pd.date_range("2020-01-01", periods=len(clinic)),
    )
    polars = pl.DataFrame(predictors.astype(object).where(predictors.notna(), None).to_dict("list"))
    frames = [
        predictors.astype(object),
        predictors.convert_dtypes(),
        predictors.astype({"site": "category", "smoker": "category"}),
        polars,
        polars.cast(
            {"site": pl.Categorical, "smoker": pl.Enum(["yes", "no"]), "rs1": pl.Int8, "seen": pl.Date}
        ),
    ]
    expected = bg.LogicClassifier(covariates="age").fit(predictors, clinic.group)
    assert expected.inputs_ == ["age", "rs1", "site", "smoker"]
    for frame in frames:
        model = bg.LogicClassifier(covariates="age").fit(frame, pl.Series("group", clinic.group.tolist()))
        assert model.model_ == expected.model_
        assert model.feature_names_in_.tolist() == list(predictors)
        np.testing.assert_array_equal(model.predict_proba(frame), expected.predict_proba(predictors))


def test_categories_that_are_numbers_have_no_order() -> None:
    codes = pd.DataFrame({"zip": pd.Categorical([10, 20, 30] * 50)})
    assert bg.LogicClassifier().fit(codes, codes.zip == 20).rules_ == ['zip = "20"']


def test_sparse_matrix_is_not_densified() -> None:
    random, rows, columns = np.random.default_rng(0), 50_000, 400
    X = scipy.sparse.random(rows, columns, density=0.01, format="csr", random_state=random, data_rvs=np.ones)
    y = X[:, [3, 8]].toarray().any(axis=1)
    tracemalloc.start()
    model = bg.LogicClassifier(effort="quick").fit(X, y)
    predicted, peak = model.predict(X), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert model.rules_ == ["x3 | x8"]
    np.testing.assert_array_equal(predicted, y)
    assert peak < rows * columns / 2
    with pytest.raises(bg.DataError, match="past the limit"):
        bg.scan(scipy.sparse.eye(100_000, format="csr") * 0.5, np.arange(100_000) % 2)


def test_columns_are_named_or_given_as_vectors(predictors: pd.DataFrame, clinic: pd.DataFrame) -> None:
    by_name = bg.LogicClassifier(covariates="age").fit(
        clinic[[*predictors, "group", "weight"]], "group", "weight"
    )
    by_vector = bg.LogicClassifier(covariates=0).fit(predictors, clinic.group, clinic.weight)
    assert by_name.model_ == by_vector.model_
    assert by_name.feature_names_in_.tolist() == list(predictors)
    expected = by_vector.predict_proba(predictors)
    for X in (clinic[clinic.columns[::-1]], predictors.to_numpy()):
        np.testing.assert_array_equal(by_name.predict_proba(X), expected)


def test_a_predictor_may_share_the_name_of_the_response() -> None:
    points = pd.DataFrame({"x": [0, 1] * 40, "y": [0, 0, 1, 1] * 20, "junk": [{}] * 80})
    model = bg.LogicClassifier(exclude="junk").fit(points, (points.x & points.y).to_numpy())
    assert model.rules_ == ["x & y"]


@pytest.mark.parametrize(
    "labels", [("NA", "na"), ("GA", "AG"), (True, False), (-1, 1), (2.0, 10.0), ("case", "control")]
)
def test_class_values_round_trip(labels: tuple[Any, Any]) -> None:
    X, y = np.array([[0], [1]] * 30), np.array(labels * 30)
    model = bg.LogicClassifier().fit(X, y)
    assert model.classes_.tolist() == sorted(labels)
    assert model.predict(X).tolist() == y.tolist()
    assert model.classes_[model.predict_proba(X).argmax(axis=1)].tolist() == y.tolist()
    assert bg.LogicClassifier(positive=labels[0]).fit(X, y).positive_ == labels[0]


def test_rows_with_no_class_are_dropped() -> None:
    model = bg.LogicClassifier().fit([[0], [1], [1]] * 30, pd.Series([4, 7, None] * 30, dtype="Int8"))
    assert (model.classes_.dtype.name, model.model_["rows"], model.predict([[1]]).tolist()) == (
        "int8",
        60,
        [7],
    )


def test_plink_stays_packed(plink: tuple[Path, pd.DataFrame]) -> None:
    path, dosages = plink
    table = bg.read(path)
    np.testing.assert_array_equal(table.to_pandas(list(dosages)).astype(float), dosages)
    assert table.index[1] == ("f1", "s1")
    assert table.describe().alleles["rs3"] == {"counted": "A", "other": "G"}
    assert table[10:20][["rs1", "rs2"]].shape == (10, 2)
    assert "rs1" in table
    wide = bg.simulate(rows=4000, columns=100, genotypes=True, packed=True)
    assert len(pickle.dumps(wide)) < 4000 * 100 / 3
    model = bg.LogicClassifier().fit(pickle.loads(pickle.dumps(table)))
    assert model.model_ == bg.LogicClassifier().fit(path).model_
    assert model.inputs_ == ["rs3", "rs7"]
    assert model.feature_names_in_.tolist() == list(dosages)
    assert model.score(table, table["PHENOTYPE"]) == 1
    assert bg.scan(bg.File(path, maf=0.05)).loc[0, ["a", "b"]].tolist() == ["rs3", "rs7"]


def test_vcf_is_read(tmp_path: Path) -> None:
    lines = [
        "##fileformat=VCFv4.2",
        "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT a b c",
        "1 5 rs1 A G . . . GT 0/1 1|1 ./.",
    ]
    (tmp_path / "calls.vcf").write_text("\n".join(lines).replace(" ", "\t") + "\n")
    assert bg.read(tmp_path / "calls.vcf")["rs1"].to_dict() == {"a": 1, "b": 2, "c": None}
