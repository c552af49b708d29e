"""Everything that registers with OpenMMLab. Configs load it through ``custom_imports``."""

from ..stack.diagnosis import require_stack

require_stack()

from . import baselines, datasets, engine, evaluation, models  # noqa: E402

__all__ = ["baselines", "datasets", "engine", "evaluation", "models"]
