"""Polynomial networks."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin

from . import _native
from ._dataset import Dataset
from ._estimator import Classifier, Estimator, FloatArray
from ._execution import DaskExecutor, LocalExecutor
from ._messages import DataError, OptionError
from ._options import Options, encode_json, nest_polynomial_options

if TYPE_CHECKING:
    from distributed import Client

GMDHT = TypeVar("GMDHT", bound="GMDH")


@dataclass(kw_only=True, repr=False, eq=False)
class GMDH(Estimator):
    """The base of the estimators of polynomial networks."""

    method: str | None = None
    criterion: str | None = None
    threshold: float | None = None
    degree: int | None = None

    def fit(self: GMDHT, X: Any, y: Any = None, sample_weight: Any = None) -> GMDHT:
        """Trains a network. `y` and `sample_weight` are vectors, or names of columns in `X`."""
        return self._fit(X, y, sample_weight)

    def _train(
        self, executor: LocalExecutor | DaskExecutor, options: Options, client: "Client | None"
    ) -> _native.Model:
        if options.get("family") == "multiclass":
            if "target" in options:
                raise DataError("Only binary classification is supported. LogicClassifier takes more classes")
            options = options | {"family": "binary"}
        return executor.call(_native.fit_polynomial, encode_json(nest_polynomial_options(options)))

    @property
    def rules_(self) -> list[str]:
        """The terms of the output: products of columns if the expanded polynomial is short, else of nodes."""
        return [name for name, _ in self._get_fitted_model().get_polynomial_terms()[1:]]

    @property
    def coef_(self) -> FloatArray:
        """The coefficient of each of `rules_`."""
        return np.array(
            [coefficient for _, coefficient in self._get_fitted_model().get_polynomial_terms()[1:]]
        )

    @property
    def intercept_(self) -> float:
        """The constant of the output."""
        return self._get_fitted_model().get_polynomial_terms()[0][1]

    @property
    def path_(self) -> pd.DataFrame:
        """The error on the checking rows at each size: in the paper's method, the RMIN curve."""
        history = self.model_["course"]
        path = pd.DataFrame(history["curve"], columns=["size", "error", "candidates"])
        return path.assign(chosen=path.index == history["chosen"])


@dataclass(kw_only=True, repr=False, eq=False)
class GMDHRegressor(RegressorMixin, GMDH):
    """A polynomial network for a numeric response or a time series.

    Each parameter is the option of `boolgrow poly` of that name, and None takes its default.

    Parameters
    ----------
    method : "grow" (default), the paper's "ivakhnenko", or "combi", the best subset of terms.
    criterion, train_rows : "regularity", "minimum-bias" or "leave-one-out", and the training row count.
    keep, threshold : in "ivakhnenko", the maximum survivor count, and their maximum error.
    degree : in "combi", the highest degree of a term.
    lags, difference : the earlier values of a series to predict from, and whether to model its changes.
    exclude, categorical : columns to exclude, and numeric columns to treat as categorical.
    random_state, n_jobs : the seed (default: fixed), and the threads (default: one per core).
    """

    lags: int | None = None
    difference: bool | None = None

    def _build_options(self, y: Any) -> Options:
        if self.lags is not None and not isinstance(y, str):
            raise OptionError(
                "with `lags`, predictions read the series from X, so y must name its column there"
            )
        return super()._build_options(y)

    def _get_response_kind(self, dataset: Dataset, executor: LocalExecutor | DaskExecutor) -> str | None:
        return "numeric"

    def predict(self, X: Any) -> FloatArray:
        """The prediction for each row. Every input and node is clamped to its training range."""
        return self._predict(X)[0]

    def forecast(self, X: Any, horizon: int) -> FloatArray:
        """The `horizon` values that follow the series in `X`. It needs `lags`."""
        return self._predict(X, horizon)[0]


@dataclass(kw_only=True, repr=False, eq=False)
class GMDHClassifier(Classifier, GMDH):
    """A polynomial network for the log odds of the `positive` one of two classes.

    `family="binary"` keeps a predictor that looks like the response's follow-up time. The other
    parameters are those of `GMDHRegressor`.
    """

    positive: Any = None
    family: str | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
