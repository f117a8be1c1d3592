import numpy as np
import pandas as pd
import pytest

import boolgrow as bg


@pytest.fixture
def additive():
    generator = np.random.default_rng(0)
    X = pd.DataFrame(generator.normal(size=(800, 3)).round(2), columns=["u", "v", "w"])
    return X, 2 * X.u + X.v**2 + generator.normal(size=800)


def test_main_effects_replace_rules_by_default(additive):
    X, y = additive
    model = bg.LogicRegressor().fit(X, y)
    assert model.rules_ == []
    assert model.main_effects_.loc["u", "slope"] == pytest.approx(2, abs=0.1)
    np.testing.assert_allclose(model.predict_contributions(X).sum(axis=1), model.predict(X))

    rules_only = bg.LogicRegressor(main_effects="none").fit(X, y)
    assert rules_only.rules_
    assert rules_only.main_effects_.empty


def test_spline_gives_a_covariate_a_curve(additive):
    X, y = additive
    options = {"rules": "u > 0 & w > 0", "covariates": "v", "prespecified": True}
    linear, curved = (bg.LogicRegressor(spline=spline, **options).fit(X, y) for spline in (None, "v"))
    assert curved.score(X, y) > linear.score(X, y) + 0.15
    assert curved.terms_["interaction_p_value"].iloc[0] > 0.01
