import numpy as np
import pytest
from numpy.typing import NDArray


@pytest.fixture
def X() -> NDArray[np.float64]:
    """90 samples of 40 features: a non-negative matrix of rank 5, plus noise."""
    random = np.random.default_rng(0)
    return random.gamma(1, size=(90, 5)) @ random.gamma(0.5, size=(5, 40)) + 0.2 * random.random((90, 40))
