"""An estimator in scikit-learn's manner. It chooses between the fast route and the exact one, and keeps the result."""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from importlib import import_module
from math import nan
from typing import Any, Self
from warnings import warn

import numpy as np

from numeric.arrays import DataError, Floats, as_array, as_data, as_matrix, as_weights, require_finite
from numeric.exact import solve_problem
from numeric.problem import Problem
from numeric.refinement import refine

_NO_RIDGE = Fraction(0)


class NotFitted(DataError, AttributeError):
    """The model was used before `fit`. It is an `AttributeError` too, so that `hasattr(model, "coef_")` is false."""


@dataclass(frozen=True)
class _Fitted:
    coef: Floats
    intercept: float | Floats
    names: list[object] | None


class LinearRegression:
    """Ordinary least squares, with every coefficient within 13 digits of the exact solution of the data given.

    Columns that are dependent, even only to within their rounding, raise `DataError` with their names. The caller's
    data is never changed, so `copy_X` has no effect; it is accepted for the sake of code written for scikit-learn.

    >>> model = LinearRegression().fit([[1], [2], [3], [4], [5]], [1, 3, 4, 6, 5])
    >>> model.coef, model.intercept
    (array([1.1]), 0.5)
    >>> model.predict([[10]])
    array([11.5])
    """

    def __init__(self, fit_intercept: bool = True, copy_X: bool = True) -> None:
        self.fit_intercept = fit_intercept
        self.copy_X = copy_X
        self._fitted: _Fitted | None = None

    def fit(self, X: object, y: object, sample_weight: object = None) -> Self:
        """X has a row for each point, or is one column. If y has several columns, each is fitted by itself."""
        self._fitted = None
        data, weights = _checked(X, y, sample_weight, finite=False)
        matrix, several = as_matrix(data["X"], "X"), data["y"].ndim > 1
        targets = as_matrix(data["y"], "y").T
        table = np.zeros((len(targets), matrix.shape[1] + 1))
        for j, target in enumerate(targets):
            given = (X, _column(y, j) if several else y)
            problem = Problem(matrix, target, bool(self.fit_intercept), weights, _NO_RIDGE, given)
            if (solution := refine(problem)) is None:
                for name, array in data.items():
                    require_finite(array, name)
                solution = np.array(solve_problem(problem).floats())
            table[j, : len(solution)] = solution
        coef, intercept = (table[:, :-1], table[:, -1]) if several else (table[0, :-1], float(table[0, -1]))
        self._fitted = _Fitted(coef, intercept, _column_names(X))
        return self

    def predict(self, X: object) -> Floats:
        """The fitted values for the rows of X."""
        fitted, names = self._state(), _column_names(X)
        if names and fitted.names and names != fitted.names:
            raise DataError(f"X has the columns {names}, but the model was fitted on {fitted.names}")
        matrix = as_matrix(as_array(X, "X"), "X")
        if matrix.shape[1] != self.n_features_in_:
            raise DataError(f"the model was fitted on {self.n_features_in_} columns, but X has {matrix.shape[1]}")
        return matrix @ fitted.coef.T + fitted.intercept

    def score(self, X: object, y: object, sample_weight: object = None) -> float:
        """R², measured from the mean of y, and averaged over its columns.

        A constant y has none. The score is then NaN, with a warning, as scikit-learn's is for a single point.
        """
        data, weights = _checked(self.predict(X), y, sample_weight, finite=True)
        predicted, observed = as_matrix(data["X"], "X"), as_matrix(data["y"], "y")
        if predicted.shape != observed.shape:
            raise DataError(f"the model predicts {predicted.shape[1]} columns, but y has {observed.shape[1]}")
        if weights is not None:
            predicted, observed, weights = predicted[weights > 0], observed[weights > 0], weights[weights > 0]
        # Taking a data value away first is exact for nearby values, where taking the mean away is not.
        spread = observed - observed[0]
        size = np.abs(spread).max(axis=0)
        if not size.all():
            warn("R² is undefined, because all y are equal; the score is NaN", RuntimeWarning, stacklevel=2)
            return nan
        mean = partial(np.average, axis=0, weights=weights)
        errors, spread = (observed - predicted) / size, spread / size
        return float(np.mean(1 - mean(errors**2) / mean((spread - mean(spread)) ** 2)))

    @property
    def coef(self) -> Floats:
        """The slopes, one for each column of X."""
        return self._state().coef

    @property
    def intercept(self) -> float | Floats:
        """The intercept, which is 0 if none was fitted."""
        return self._state().intercept

    coef_ = coef
    intercept_ = intercept

    @property
    def n_features_in_(self) -> int:
        return int(self.coef.shape[-1])

    @property
    def feature_names_in_(self) -> np.ndarray:
        if (names := self._state().names) is None:
            raise AttributeError("this LinearRegression was not fitted on a data frame, so it has no feature names")
        return np.array(names, dtype=object)

    def get_params(self, deep: bool = True) -> dict[str, bool]:
        return {"copy_X": self.copy_X, "fit_intercept": self.fit_intercept}

    def set_params(self, **parameters: bool) -> Self:
        if unknown := parameters.keys() - self.get_params().keys():
            raise DataError(f"LinearRegression has no parameter {min(unknown)}; it has fit_intercept and copy_X")
        vars(self).update(parameters)
        return self

    def __repr__(self) -> str:
        return f"LinearRegression(fit_intercept={self.fit_intercept}, copy_X={self.copy_X})"

    def __sklearn_is_fitted__(self) -> bool:
        return self._fitted is not None

    def __sklearn_tags__(self) -> Any:
        # Only scikit-learn calls this, so it is already loaded.
        tags = import_module("sklearn.utils")
        target = tags.TargetTags(required=True, multi_output=True)
        return tags.Tags(estimator_type="regressor", target_tags=target, regressor_tags=tags.RegressorTags())

    def _state(self) -> _Fitted:
        if self._fitted is None:
            raise NotFitted("this LinearRegression is not fitted yet; call fit(X, y) first")
        return self._fitted


def _column_names(X: object) -> list[object] | None:
    return list(X.columns) if hasattr(X, "columns") else None


def _column(y: Any, j: int) -> object:
    """With its own type: through one array, a frame's long integers would be rounded."""
    return y.iloc[:, j] if hasattr(y, "iloc") else np.asarray(y, dtype=object if isinstance(y, list) else None)[:, j]


def _checked(X: object, y: object, weight: object, *, finite: bool) -> tuple[dict[str, Floats], Floats | None]:
    """X and y by name, and the weights. A single number is the weight of every point."""
    data = as_data({"X": X, "y": y}, finite=finite)
    if weight is None:
        return data, None
    weights = as_array(weight, "sample_weight")
    if weights.ndim:
        as_data({"y": data["y"], "sample_weight": weights}, finite=False)
    return data, as_weights(weights if weights.ndim else np.full(len(data["y"]), weights), "sample_weight")
