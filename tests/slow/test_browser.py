import shutil

import pytest
from playwright.sync_api import sync_playwright

import morph
from tests.helpers import made_up_study

pytestmark = pytest.mark.slow


def test_the_error_browser_filters_offline(verbs, tmp_path):
    made_study = made_up_study(
        tmp_path, f"data.path={verbs}", "seed=range(10)", "model=pgt,lst", "ablation=full,minus_4_2"
    )
    diagnosis = morph.diagnose(morph.load_study(made_study))
    errors = diagnosis.tables["errors"]
    alone = shutil.copy(morph.write_report(diagnosis, tmp_path / "report"), tmp_path / "alone.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        problems = []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("requestfailed", lambda request: problems.append(request.url))
        page.goto(alone.as_uri())
        rows = page.locator("#errors tr")
        assert rows.count() == 200
        page.click("#more")
        assert rows.count() == min(400, len(errors))
        page.select_option("#model-filter", "lst")
        page.select_option("#condition-filter", "full")
        assert page.inner_text("#count") == f"{(errors.condition == 'lst full').sum()} of {len(errors)} errors"
        page.select_option("#group-filter", "4-2")
        assert rows.count() == ((errors.condition == "lst full") & (errors.group == "4-2")).sum() > 0
        assert rows.first.locator("mark").all_inner_texts() == ["っ", ""]
        page.select_option("#class-filter", "gemination insertion")
        assert rows.count() == 0
        assert page.evaluate("document.fonts.load('1em \"Report Japanese\"', 'っ').then(faces => faces.length)") == 1
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3
        assert not problems
