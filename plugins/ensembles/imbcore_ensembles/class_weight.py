from collections.abc import Mapping
from typing import Any, ClassVar

import imbcore
from imbcore import ImbcoreError, Rng, Training, component, constraints, param, part
from imbcore.components import as_learner


@component("class-weight")
class ClassWeight(imbcore.LearnerPreset):
    """Multiply each row's weight by its class's, for any learner that takes weights.

    A plain learner's rows are weighted after the sampler has run. A scheme gets the weighted real rows and the sampler.
    """

    takes_subsets: ClassVar[bool] = False
    exemptions: ClassVar[Mapping[str, str]] = {}

    learner: Any = part("learner", "logistic", "The learner that gets the weights.")
    class_weight: Any = param(
        "balanced", constraints.class_weights, "A weight by label, or balanced for equal totals in all classes."
    )

    def expand(self) -> Any:
        return self.learner

    def validate(self) -> None:
        super().validate()
        if not (inner := as_learner(self.learner)).accepts_weights:
            raise ImbcoreError(f"{self} needs a learner that takes weights, unlike {inner}. Use a sampler instead.")

    def learn_with(self, training: Training, rng: Rng) -> None:
        inner = as_learner(self.learner)
        if not isinstance(inner, imbcore.Scheme):
            self.learner_ = imbcore.train(inner, training.draw(rng).with_class_weight(self.class_weight), rng)
            return
        if training.sampler is not None and self.class_weight == "balanced":
            imbcore.notice(
                f"{self} balances the real rows and {training.sampler} then draws from them, which corrects twice. "
                f"To weigh each draw instead, make {self} the learner of {inner}."
            )
        self.learner_ = training.with_data(training.data.with_class_weight(self.class_weight)).train(inner, rng)
