"""Everything that registers with OpenMMLab. Configs load it through ``custom_imports``."""

from ..stack.diagnosis import require_stack

require_stack()

from . import datasets, engine, evaluation, models  # noqa: E402

__all__ = ["datasets", "engine", "evaluation", "models"]
