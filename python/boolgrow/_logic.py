"""Logic regression: estimators of Boolean rules, and the transformer that makes features of them."""

import copy
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import RegressorMixin, TransformerMixin

from . import _native
from ._dataset import Dataset
from ._estimator import Classifier, Columns, Estimator, FloatArray
from ._execution import DaskExecutor, LocalExecutor, get_shard_options
from ._messages import DataError, OptionError
from ._options import Options, encode_json
from ._sources import create_source

if TYPE_CHECKING:
    from distributed import Client

LogicT = TypeVar("LogicT", bound="Logic")


@dataclass(kw_only=True, repr=False, eq=False)
class Logic(Estimator):
    """The base of the estimators that regress a response on rules, main effects and covariates."""

    max_terms: int | None = None
    max_leaves: int | None = None
    no_xor: bool = False
    main_effects: str | None = None
    covariates: Columns | None = None
    spline: Columns | None = None
    rules: str | Sequence[str] | None = None
    prespecified: bool = False
    force_rule: bool = False
    sampling_weights: bool = False
    count_weights: bool = False
    method: str | None = None
    select: str | None = None
    effort: str | None = None
    start_from: str | Sequence[str] | None = None
    holdout: float | None = None
    bags: int | None = None
    device: str | None = None

    def fit(
        self: LogicT, X: Any, y: Any = None, sample_weight: Any = None, *, client: "Client | None" = None
    ) -> LogicT:
        """Searches for rules. `y` and `sample_weight` are vectors, or names of columns in `X`.

        With a Dask `client`, the fit runs on its workers, and the `bags` are distributed among them.
        """
        return self._fit(X, y, sample_weight, client)

    def _train(
        self, executor: LocalExecutor | DaskExecutor, options: Options, client: "Client | None"
    ) -> _native.Model:
        bags = "[]"
        if client is not None and "bags" in options:
            bags = executor.map_shards(
                _native.train_bag_shard,
                encode_json(get_shard_options(options, client)),
                max_shard_count=self.bags,
            )
        return executor.call(_native.fit, encode_json(options), bags)

    @property
    def rules_(self) -> list[str]:
        """The selected rules. There are none if no rule's gain exceeds its penalty."""
        return [term["expression"] for term in self.model_["terms"]]

    @property
    def coef_(self) -> FloatArray:
        """What each rule adds to the linear predictor. Of many classes, each but the first has a row."""
        model = self.model_
        coefficients = np.array([term["coefficient"] for term in model["terms"]], dtype=np.float64)
        return coefficients.reshape(len(coefficients), *np.shape(model["intercept"])).T

    @property
    def intercept_(self) -> float | FloatArray:
        """The linear predictor at no rule and average main effects, for each class but the first."""
        intercept = self.model_["intercept"]
        return np.array(intercept) if isinstance(intercept, list) else float(intercept)

    @property
    def terms_(self) -> pd.DataFrame:
        """The rules and then the covariates, with their effects, and intervals where those are valid."""
        model = self.model_
        rules = [{"term": term.pop("expression"), "kind": "rule"} | term for term in model["terms"]]
        covariates = [{"term": term.pop("name"), "kind": "covariate"} | term for term in model["covariates"]]
        terms = pd.DataFrame(rules + covariates or {"term": [], "kind": [], "coefficient": []})
        return terms.drop(columns=["column", "level", "curve"], errors="ignore").set_index("term")

    @property
    def main_effects_(self) -> pd.DataFrame:
        """The additive part by column, from the largest effect. It is empty if the data support none."""
        fields = ["column", "standard_deviation", "slope", "knots", "levels", "values", "missing"]
        return pd.DataFrame(self.model_.get("main_effects", []), columns=fields).set_index("column")

    def predict_contributions(self, X: Any) -> pd.DataFrame:
        """Each row's linear predictor, with a column for the intercept and for each term."""
        columns = self._get_fitted_model().predict_contributions(self._build_table(X))
        return pd.DataFrame(dict(columns), index=X.index if isinstance(X, pd.DataFrame) else None)

    @property
    def path_(self) -> pd.DataFrame:
        """The best model of each size that the search visited. `at_size` selects any of them."""
        model = self.model_
        return pd.DataFrame(
            {name: fit.get(name, np.nan) for name in ("leaves", "deviance", "score")}
            | {"chosen": index == model["chosen"], "rules": [term["expression"] for term in fit["terms"]]}
            for index, fit in enumerate(model["path"])
        )

    def at_size(self: LogicT, leaves: int) -> LogicT:
        """A copy that has the largest model on the path with at most this many `leaves`."""
        if leaves < 0:
            raise OptionError(f"`leaves` must be at least 0, not {leaves}")
        return self._copy_with_adjustments(leaves, None)

    def _copy_with_adjustments(self: LogicT, leaves: int | None, prevalence: float | None) -> LogicT:
        other = copy.copy(self)
        other._model = self._get_fitted_model().with_adjustments(leaves, prevalence)
        return other


@dataclass(kw_only=True, repr=False, eq=False)
class LogicClassifier(Classifier, Logic):
    """Logistic regression on Boolean rules, for two classes or more.

    Each parameter is the command's option of that name, and None takes its default.

    Parameters
    ----------
    max_terms, max_leaves : the maximum number of rules, and of leaves in all rules.
    no_xor : exclude xor gates from the search.
    main_effects : "auto" (default) lets slopes, curves and level effects compete with rules; "none" does not.
    covariates : columns that stay in the model, and enter no rule.
    spline : numeric covariates that get a curve. In a search, the others get one where the data show it.
    exclude, categorical : columns to exclude, and numeric columns to treat as categorical.
    select : "bic" (default) aims at the true rule, and "cv" at the best predictions, over `folds`.
    effort : "quick", "normal" (default) or "exhaustive".
    holdout : the fraction of the rows that is held out of the search, for intervals and p-values.
    bags : the number of resampled searches, which then predict together.
    rules, prespecified : rules to fit with no search, and whether they predate these rows.
    force_rule : report the best rule even if its gain is below its penalty.
    sampling_weights : treat an integer `sample_weight` as survey weights, and not as frequencies.
    count_weights : treat it as frequencies even if it resembles survey or class weights.
    start_from : rules to start from, such as the `rule` column of a `scan`.
    method, keep, train_rows : "farlow" for the paper's search, with its survivors and training rows.
    positive : of two classes, the one whose log odds are modelled.
    strata : the column of matched sets, for conditional logistic regression.
    family : "binary" keeps a predictor that looks like the response's follow-up time.
    device : "auto" (default), "cpu" or "cuda": where the search counts pairs.
    random_state, n_jobs : the seed (default: fixed), and the threads (default: one per core).
    """

    positive: Any = None
    strata: str | None = None
    family: str | None = None

    def _build_options(self, y: Any) -> Options:
        return _validate_family(super()._build_options(y), "binary", "multiclass")

    def at_prevalence(self, prevalence: float) -> "LogicClassifier":
        """A copy recalibrated to this `prevalence` of the positive class, as after a case-control study."""
        return self._copy_with_adjustments(None, prevalence)

    def predict_odds(self, X: Any) -> FloatArray:
        """The odds of the positive class. With `strata`, they are relative to a row where no rule holds."""
        numbers, probabilities = self._predict(X)
        if len(probabilities) > 2:
            raise DataError("odds need two classes; use `predict_proba`")
        return probabilities[1] / probabilities[0] if probabilities else numbers


@dataclass(kw_only=True, repr=False, eq=False)
class LogicRegressor(RegressorMixin, Logic):
    """Regression on Boolean rules: "linear" (the default `family`), or "poisson" for counts.

    A count's exposure is the column `time`, and its log offset the column `offset`. The other
    parameters are those of `LogicClassifier`.
    """

    family: str | None = None
    time: str | None = None
    offset: str | None = None

    def _build_options(self, y: Any) -> Options:
        return _validate_family(super()._build_options(y), "linear", "poisson")

    def _get_response_kind(self, dataset: Dataset, executor: LocalExecutor | DaskExecutor) -> str | None:
        return "numeric"

    def predict(self, X: Any) -> FloatArray:
        """The expected response of each row."""
        return self._predict(X)[0]


@dataclass(kw_only=True, repr=False, eq=False)
class LogicSurvival(Logic):
    """Survival by Boolean rules: "cox" (the default `family`) or "exponential".

    `y` is the tuple `(time, event)`, of vectors or of column names; or two columns in that order; or a
    structured array with a Boolean field for the event, as in scikit-survival. `positive` is the label
    of an event, and `strata` a column of strata. The other parameters are those of `LogicClassifier`.
    """

    family: str | None = None
    positive: Any = None
    strata: str | None = None

    def _build_options(self, y: Any) -> Options:
        time, event = _split_time_and_event(y)
        return _validate_family(super()._build_options(event) | {"time": time}, "cox", "exponential")

    def _get_response_kind(self, dataset: Dataset, executor: LocalExecutor | DaskExecutor) -> str | None:
        return "survival"

    def _get_response_vectors(self, y: Any) -> dict[str, Any]:
        if y is None:
            return {}
        named_vectors = zip(self._get_response_columns()[1::-1], _split_time_and_event(y), strict=True)
        return {name: values for name, values in named_vectors if not isinstance(values, str)}

    def predict(self, X: Any) -> FloatArray:
        """The hazard of each row. A Cox model's is relative to a row in which no rule holds."""
        return self._predict(X)[0]

    def predict_survival(self, X: Any, times: Any) -> FloatArray:
        """The survival probability at each of `times`, with a column for each time."""
        table, time_points = self._build_table(X), np.asarray(times, dtype=np.float64).ravel().tolist()
        return (
            np.array(self._get_fitted_model().predict_survival(table, time_points))
            .reshape(len(time_points), table.row_count())
            .T
        )

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Harrell's concordance, within any strata. It is NaN if no two rows can be compared."""
        response = json.loads(self._get_fitted_model().get_response_json())
        options = {"family": "cox", "positive": response["labels"][-1], "strata": response.get("strata")}
        # The library trims the names that it reads, so these cannot be a file's.
        vectors = {" risk": np.log(self.predict(X))}
        for option, values in zip(
            ("time", "target", "weights"), (*_split_time_and_event(y), sample_weight), strict=True
        ):
            is_vector = values is not None and not isinstance(values, str)
            options[option] = f" {option}" if is_vector else values
            vectors |= {f" {option}": values} if is_vector else {}
        column_names = [
            options[option] for option in ("time", "target", "weights", "strata") if options[option]
        ]
        concordance = _native.compute_concordance(
            self._build_table(X, column_names, vectors), encode_json(options), " risk"
        )
        return np.nan if concordance is None else concordance


@dataclass(kw_only=True, repr=False, eq=False)
class RuleFeatures(TransformerMixin, Logic):
    """Finds rules that explain `y`, and turns each into a 0/1 column that is named by its text.

    The `family` is inferred as the command infers it, so classes that are numbers need "multiclass".
    `force_rule` is on, so that the next step of a pipeline gets a column. `main_effects` is "none",
    because only rules are passed on. The other parameters are those of `LogicClassifier`.
    """

    force_rule: bool = True
    main_effects: str | None = "none"
    family: str | None = None

    def _build_options(self, y: Any) -> Options:
        if self.bags is not None:
            raise OptionError(
                "`bags` change predictions and not the chosen rules, so RuleFeatures takes none"
            )
        options = super()._build_options(y)
        if "rules" in options or self.method == "farlow":
            # These always give a rule, and refuse `force_rule`, which is this class's default.
            options.pop("force_rule", None)
        return options

    def transform(self, X: Any) -> FloatArray:
        """A column for each of `rules_`, which is 1 where the rule holds."""
        table = self._build_table(X)
        indicators = self._get_fitted_model().evaluate_rules(table)
        return np.array(indicators, dtype=np.float64).reshape(len(indicators), table.row_count()).T

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The text of each rule."""
        return np.array(self.rules_, dtype=object)


def _validate_family(options: Options, *allowed: str) -> Options:
    if "family" in options and options["family"] not in allowed:
        raise OptionError(f"this estimator's `family` is {' or '.join(allowed)}, not {options['family']!r}")
    return options


def _split_time_and_event(y: Any) -> tuple[Any, Any]:
    if isinstance(y, tuple) and len(y) == 2:
        return y
    if isinstance(y, np.ndarray) and len(names := y.dtype.names or ()) == 2:
        time, event = sorted(names, key=lambda name: y.dtype[name] == np.bool_)
        return pd.Series(y[time], name=time), pd.Series(y[event], name=event)
    if np.shape(y)[1:] == (2,):
        source = create_source(y)
        return source.get_column(0), source.get_column(1)
    raise DataError("y must be the tuple (time, event), two columns in that order, or a structured array")
