"""FaceFactor's matrix factorizations, as scikit-learn transformers.

>>> from facefactor import NMF
>>> model = NMF(40, random_state=0)
>>> codes = model.fit_transform(X)  # X is close to codes @ model.components_  # doctest: +SKIP
"""

from facefactor._core import get_version as _get_version
from facefactor._estimator import Decomposition as Decomposition
from facefactor._files import StoredCell as StoredCell
from facefactor._files import StoredModel as StoredModel
from facefactor._files import StoredResults as StoredResults
from facefactor._files import load_model as load_model
from facefactor._files import load_results as load_results
from facefactor._metrics import compute_cmc as compute_cmc
from facefactor._nmf import NMF as NMF
from facefactor._nmf import non_negative_factorization as non_negative_factorization
from facefactor._survey import RankSurvey as RankSurvey
from facefactor._survey import select_rank as select_rank
from facefactor.decomposition import *  # noqa: F403

__version__ = _get_version()
