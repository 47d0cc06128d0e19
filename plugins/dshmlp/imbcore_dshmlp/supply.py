"""The rows that a population learns from."""

from scipy import sparse

from imbcore import Dataset, Rng, Training
from imbcore_dshmlp.evolution import Evolution
from imbcore_dshmlp.networks import Scaling
from imbcore_dshmlp.objective import Rows
from imbcore_dshmlp.recalls import weights_of


class Supply:
    """One draw of the pipeline's sampler, if there is one, for the whole run."""

    def __init__(self, training: Training, scaling: Scaling, rng: Rng) -> None:
        self.training, self.scaling, self.rng = training, scaling, rng
        self.n_classes = len(training.data.classes)
        self.rows = self.real = self.scaled(training.data)
        self.n_added_at_start = 0
        self.start()

    def start(self) -> None:
        if self.training.sampler is not None:
            drawn = self.training.draw(self.rng)
            self.rows, self.n_added_at_start = self.scaled(drawn), int(drawn.is_new.sum())

    def grow(self, generation: int, evolution: Evolution) -> int:
        """Add to `rows` after a generation, and say how many."""
        return 0

    def scaled(self, data: Dataset) -> Rows:
        features = data.features.toarray() if sparse.issparse(data.features) else data.features
        return Rows(self.scaling(features), data.y, weights_of(data))
