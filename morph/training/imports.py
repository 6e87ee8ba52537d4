"""Import Lightning, which is most of a short run's start-up time and memory."""

import gc
import logging
import warnings
from functools import cache
from unittest import mock

# torchmetrics loads these whenever they are installed, for plots and audio metrics that training never uses.
_UNUSED = {"matplotlib", "scipy"}


@cache
def import_lightning() -> None:
    """Once in a worker's life, with no chatter. What it makes lives for ever, so the garbage collector may skip it."""
    from lightning_utilities.core import imports

    is_met, is_installed = imports.RequirementCache.__bool__, imports.package_available
    gc.disable()
    try:
        with (
            mock.patch.object(
                imports.RequirementCache, "__bool__", lambda it: it.requirement not in _UNUSED and is_met(it)
            ),
            mock.patch.object(imports, "package_available", lambda name: name not in _UNUSED and is_installed(name)),
        ):
            import pytorch_lightning  # noqa: F401
    finally:
        gc.freeze()
        gc.enable()
    for library in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(library).setLevel(logging.ERROR)
        warnings.filterwarnings("ignore", module=library)
