"""The metrics of any classifier, with those of ranked, ordered and priced classes."""

from reportgen.metrics.catalogue import Catalogue
from reportgen.tasks.classification.metrics import classification_metrics
from reportgen.tasks.multiclass.metrics import costs, ordinal, top_k

_SHARED = classification_metrics()
_OWN = (costs.EXPECTED_COST, *costs.OF_ABSTAINING, *ordinal.METRICS, top_k.top_k(2))
# As they are before any metric of a user's shadows one.
BUILT_IN = _SHARED.by_name | {metric.name: metric for metric in _OWN}
CATALOGUE = Catalogue.of(_SHARED.title, BUILT_IN.values(), *_SHARED.patterns, top_k.any_top_k)
