import numpy as np
import pytest

from mcn_lib import InputError
from mcn_lib.encoders.word_vectors import WordVectors
from mcn_lib.files import storage
from mcn_lib.mining.settings import FilterSettings
from mcn_lib.mining.svm import PhraseFilter, fit_svc

MEDICAL, NEWS = [f"m{number}" for number in range(60)], [f"n{number}" for number in range(300)]
CENTRES = np.repeat([[1.0] * 8, [-1.0] * 8], [len(MEDICAL), len(NEWS)], axis=0)
VECTORS = WordVectors.of(MEDICAL + NEWS, CENTRES + np.random.default_rng(0).normal(size=CENTRES.shape))


def test_matrix_products_give_the_svcs_own_decision(tmp_path):
    svc = fit_svc(MEDICAL, NEWS, VECTORS, FilterSettings())
    PhraseFilter.of(svc, VECTORS).save(storage.locate(tmp_path))
    phrases = [f"{first} {second}" for first in MEDICAL for second in NEWS[:50]]
    margins = PhraseFilter.load(storage.locate(tmp_path)).margins([*phrases, "unheard of"])
    assert margins[:-1] == pytest.approx(svc.decision_function(VECTORS.average(phrases)), abs=1e-6)
    assert margins[-1] < 0


@pytest.mark.parametrize(("cap", "rows"), [(20, 40), (1000, 120)])
def test_the_sample_is_balanced_and_capped(cap, rows):
    assert fit_svc(MEDICAL, NEWS, VECTORS, FilterSettings(sample_size=cap)).shape_fit_[0] == rows


def test_the_threshold_keeps_the_asked_share_of_news():
    fitted = PhraseFilter.of(fit_svc(MEDICAL, NEWS, VECTORS, FilterSettings()), VECTORS)
    calibrated = fitted.keeping(0.1, NEWS[100:])
    assert (calibrated.margins(NEWS[100:]) > 0).mean() == pytest.approx(0.1, abs=0.006)
    assert (calibrated.margins(MEDICAL) > 0).mean() > 0.9


def test_vectors_that_cover_no_term_are_refused():
    with pytest.raises(InputError, match="cover 0 medical terms"):
        fit_svc(["unheard of"] * 20, NEWS, VECTORS, FilterSettings())
