import os

import pytest
from hypothesis import settings

from tests.helpers import FEW_VERBS, made_up_study, write_rows

os.environ["OMP_NUM_THREADS"] = "1"  # Tests run side by side, and idle threads spin.
settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _no_wandb_account(tmp_path_factory):
    """Whoever runs the tests, nothing reaches their account."""
    home = tmp_path_factory.mktemp("wandb")
    for name in [name for name in os.environ if name.startswith("WANDB_")]:
        del os.environ[name]
    os.environ.update(
        NETRC=str(home / "netrc"),
        WANDB_CONFIG_DIR=str(home),
        WANDB_CACHE_DIR=str(home),
        WANDB_BASE_URL="http://127.0.0.1:9",
        WANDB_ERROR_REPORTING="false",
    )


@pytest.fixture(scope="session")
def verbs(tmp_path_factory):
    rows = [("lemma", "form", "spelling"), *((verb.lemma, verb.form, verb.spelling) for verb in FEW_VERBS)]
    return write_rows(tmp_path_factory.mktemp("data") / "verbs.tsv", rows)


@pytest.fixture(scope="session")
def made_study(tmp_path_factory):
    return made_up_study(tmp_path_factory.mktemp("made"), "seed=range(5)", "model=pgt,lst", "ablation=full,minus_4_2")
