"""A pytest plugin that points scikit-learn's own test_nmf.py at our NMF; docs/python.md has the command."""

import inspect
import re

import pytest
import sklearn.decomposition

import facefactor

sklearn.decomposition.NMF = facefactor.NMF
sklearn.decomposition.non_negative_factorization = facefactor.non_negative_factorization


def pytest_collection_modifyitems(items: list[pytest.Function]) -> None:
    """Drops the tests that use only scikit-learn's MiniBatchNMF or its private functions."""

    def uses_facefactor(item: pytest.Function) -> bool:
        if hasattr(item, "callspec") and "Estimator" in item.callspec.params:
            return item.callspec.params["Estimator"] is facefactor.NMF
        source = inspect.getsource(item.function)
        return re.search(r"\bNMF\(|non_negative_factorization", source) is not None

    items[:] = filter(uses_facefactor, items)
