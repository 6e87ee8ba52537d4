import pytest

from tests.helpers import TINY, plan


@pytest.fixture
def job(verbs, tmp_path):
    """Plans one tiny run. Each call gets a study of its own."""
    studies = iter(range(100))

    def planned(*overrides, data=(f"data.path={verbs}",), steps=23, evaluations=4):
        common = [f"output={tmp_path}", f"study=s{next(studies)}", f"recipe.steps={steps}", "wandb.mode=disabled"]
        (made,) = plan(*data, *common, f"recipe.evaluations={evaluations}", *TINY, *overrides).jobs
        made.folder.write_config(made.config())
        return made

    return planned
