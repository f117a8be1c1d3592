"""Scans, permutation tests, cross-validation and simulation. Each returns a data frame.

`X` is an array, a sparse matrix, a frame, a `Table`, a `File` or a path. `y` is a vector or a column's
name, and defaults to the phenotype of a PLINK study. Further `options` are the command's, with
underscores, and with scikit-learn's names `covariates`, `sample_weight`, `random_state` and `n_jobs`.
"""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from . import _native
from ._dataset import Dataset, build_dataset
from ._execution import LocalExecutor, create_executor, get_shard_options
from ._options import encode_json, nest_polynomial_options, translate_options
from ._table import Table

if TYPE_CHECKING:
    from distributed import Client


def _build_dataset(X: Any, y: Any, options: dict[str, Any]) -> Dataset:
    return build_dataset(X, translate_options({"target": y} | options))


def _create_frame(
    rows: list[dict[str, Any]], attrs: dict[str, Any], columns: list[str] | None = None
) -> pd.DataFrame:
    frame = pd.DataFrame(rows, columns=columns)
    frame.attrs = attrs
    return frame


def scan(
    X: Any,
    y: Any = None,
    *,
    order: int | None = None,
    test: str | None = None,
    top: int | None = None,
    min_distance: int | None = None,
    client: "Client | None" = None,
    **options: Any,
) -> pd.DataFrame:
    """Ranks every pair of columns, or with `order=3` every triple, and returns the `top` 100, best first.

    `test` is "logic" (what the best rule explains beyond the better column) or "interaction" (the full
    table against main effects). `attrs` has the number of `tests` and the Bonferroni `threshold` for `p`.
    """
    dataset = _build_dataset(X, y, options)
    scan_options = encode_json(
        translate_options({"order": order, "test": test, "top": top, "min_distance": min_distance})
    )
    with create_executor(dataset, client) as executor:
        parts = executor.map_shards(
            _native.run_scan_shard, encode_json(get_shard_options(dataset.options, client)), scan_options
        )
    result = json.loads(_native.merge_scan_shards(parts))
    letters = "abc"[: result["options"]["order"]]
    hits = [dict(zip(letters, hit["columns"], strict=True)) | hit for hit in result.pop("hits")]
    return _create_frame(hits, result, [*letters, "statistic", "df", "p", "rule", "log10_p", "rows"])


def permutation_test(
    X: Any, y: Any = None, *, permutations: int | None = None, client: "Client | None" = None, **options: Any
) -> pd.DataFrame:
    """Tests whether the search finds more than under the null, by repeating it on 999 `permutations`.

    The first row tests the null model: the covariates and any `rules`. With `conditional=True`, a row
    follows for each size up to the chosen one, and tests whether anything adds to the `given` rules.
    `attrs["main_effects_only"]` is the test for an interaction beyond main effects, if the data support any.
    """
    dataset = _build_dataset(X, y, options | {"permutations": permutations})
    with create_executor(dataset, client) as executor:
        shard_options = encode_json(get_shard_options(dataset.options, client))
        parts = executor.map_shards(
            _native.run_permutation_shard, shard_options, max_shard_count=permutations
        )
    result = json.loads(_native.merge_permutation_shards(parts))
    columns = ["given", "rules", "statistic", "as_large", "p_value", "null_statistics"]
    return _create_frame(
        [{name: result.pop(name) for name in columns}, *result.pop("conditional")], result, columns
    )


def cross_validate(
    X: Any, y: Any = None, *, folds: int | None = None, poly: bool = False, **options: Any
) -> pd.DataFrame:
    """Scores models of each size on held-out rows, repeating the whole search in each of 5 `folds`.

    `attrs["chosen"]` scores the size that each fold selected, which estimates the performance of a
    fit, and `attrs["main_effects_only"]` main effects with no rule. With `poly`, the models are networks.
    """
    dataset = _build_dataset(X, y, options | {"folds": folds})
    table = LocalExecutor(dataset).table
    if poly:
        result = json.loads(
            _native.cross_validate_polynomial(table, encode_json(nest_polynomial_options(dataset.options)))
        )
    else:
        result = json.loads(_native.cross_validate(table, encode_json(dataset.options)))
    return _create_frame(result.pop("sizes"), result).set_index("size")


def simulate(rules: str | Sequence[str] = (), *, packed: bool = False, **options: Any) -> Any:
    """A frame of random predictors x1, x2, ... and a response `y` that follows the planted `rules`.

    The `options` are `rows`, `columns`, `density`, `genotypes`, `family`, `effects`, `intercept`, `flip`,
    `q`, `sd` and `random_state`. With `packed`, the result is a `Table`.
    """
    table = Table(_native.simulate(encode_json(translate_options({"rules": rules} | options))))
    return table if packed else table.to_pandas()
