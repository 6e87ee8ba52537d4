import io
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

import morph
from tests.helpers import made_up_study
from tests.reporting.outside import HEBREW, nouns, scored

pytestmark = pytest.mark.slow

CODES = "afb amh arz bel dan deu eng fin fra grc hun hye ita kat klr mkd pol por rus san sme spa sqi swa tur"
ERRORS = "#errors tbody tr"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    page, problems = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: request.url.startswith("http") and problems.append(request.url))
    yield page
    page.close()
    assert not problems


def alone(report):
    """The page's address, once it is copied away from the other files."""
    return Path(shutil.copy(report / "index.html", report.parent / "alone.html")).as_uri()


@pytest.fixture(scope="module")
def diagnosis(verbs, tmp_path_factory):
    overrides = f"data.path={verbs}", "seed=range(10)", "model=pgt,lst", "ablation=full,minus_4_2"
    return morph.diagnose(morph.load_study(made_up_study(tmp_path_factory.mktemp("study"), *overrides)))


@pytest.fixture(scope="module")
def japanese(diagnosis, tmp_path_factory):
    return alone(morph.write_report(diagnosis, tmp_path_factory.mktemp("japanese") / "report").parent)


@pytest.fixture(scope="module")
def languages(tmp_path_factory):
    outputs = {("A", code): nouns(600, 100 + 10 * number) for number, code in enumerate(CODES.split())}
    outputs |= {("A", "nav"): nouns(600, 590), ("A", "heb"): [*HEBREW, *nouns(11, 0)]}
    return alone(scored(tmp_path_factory.mktemp("languages"), outputs))


def choose(page, **filters):
    for name, value in filters.items():
        page.select_option(f"#errors select[name={name}]", value)


def column(page, table, header):
    return page.locator(f'#{table} td[data-header="{header}"]')


def downloaded(page, selector):
    with page.expect_download() as download:
        page.click(selector)
    return download.value.path().read_bytes()


def test_filters_give_counts_that_agree_with_the_accuracy_table(page, japanese, diagnosis):
    errors = diagnosis.tables["errors"]
    page.goto(japanese)
    page.click("#errors button.more")
    assert page.locator(ERRORS).count() == len(errors) > 50
    choose(page, model="lst", condition="lst minus_4_2")
    listed = (errors.condition == "lst minus_4_2").sum()
    counted = diagnosis.tables["accuracy"].set_index("condition").errors["lst minus_4_2"]
    expect(page.locator("#errors output")).to_contain_text(
        f"{listed} of {len(errors)} errors: {counted} that accuracy counts, and {listed - counted} on removed words"
    )
    assert page.locator(ERRORS).first.locator("mark").all_inner_texts() == ["っ", ""]
    assert page.evaluate("document.fonts.load('1em \"Report Japanese\"', 'っ').then(faces => faces.length)") == 1


def test_back_and_a_shared_address_restore_the_rows(page, japanese):
    page.goto(japanese)
    choose(page, condition="lst full")
    before = page.locator(ERRORS).all_inner_texts()
    choose(page, group="2")
    rows, address = page.locator(ERRORS).all_inner_texts(), page.url
    assert rows != before
    page.locator("figure img").first.click()
    page.wait_for_url("blob:**")
    page.go_back()
    expect(page.locator(ERRORS)).to_have_text(rows, use_inner_text=True)
    expect(page.locator("#errors select[name=group]")).to_have_value("2")
    page.go_back()
    expect(page.locator(ERRORS)).to_have_text(before, use_inner_text=True)
    page.goto("about:blank")
    page.goto(address)
    assert page.locator(ERRORS).all_inner_texts() == rows


def test_downloads_work_alone_and_give_the_filtered_rows(page, japanese, diagnosis):
    errors = diagnosis.tables["errors"].query("condition == 'pgt full' and group == '4-2'")
    page.goto(japanese)
    choose(page, condition="pgt full", group="4-2")
    table = pd.read_csv(io.BytesIO(downloaded(page, "#errors [data-format=tsv]")), sep="\t")
    assert list(table.columns) == list(errors.columns) and table.lemma.tolist() == errors.lemma.tolist()
    assert downloaded(page, "#errors [data-format=tex]").decode().count("4-2") == len(errors)
    book = openpyxl.load_workbook(io.BytesIO(downloaded(page, "#errors [data-format=xlsx]")))
    cells = {header: values for header, *values in book.active.iter_cols(values_only=True)}
    assert all(cells[name] == errors[name].tolist() for name in ("lemma", "group", "seed", "ablated"))
    assert downloaded(page, "a[download='error_rate.pdf']").startswith(b"%PDF")
    assert downloaded(page, "a[download='error_rate.png']").startswith(b"\x89PNG")


def test_print_has_every_row_and_column(page, japanese, diagnosis, tmp_path):
    page.goto(japanese)
    page.click("#open-all")
    expect(page.locator("#settings tbody tr").first).to_be_visible()
    page.pdf(path=tmp_path / "page.pdf", format="A4")
    text = subprocess.check_output(["pdftotext", "-raw", tmp_path / "page.pdf", "-"], text=True)
    listed = text[text.index("Every wrong prediction") : text.index("Where the effects fall")]
    for prediction, count in diagnosis.tables["errors"].prediction.value_counts().items():
        assert "".join(listed.split()).count(prediction) >= count
    for gain in diagnosis.tables["gains"].itertuples():
        assert f"{100 * gain.training_high:+.2f}]" in text and f"{100 * gain.error_reduction:.2f}" in text
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.evaluate(
        "[...document.querySelectorAll('.scroll')].every(box => box.scrollWidth <= box.clientWidth + 1)"
    )


@pytest.mark.parametrize("width", [390, 1920])
def test_key_columns_are_in_view(page, japanese, width):
    page.set_viewport_size({"width": width, "height": 900})
    page.goto(japanese)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    for table, header in [("accuracy", "accuracy %"), ("gains", "training effect"), ("errors", "predicted")]:
        box = column(page, table, header).first.bounding_box()
        assert box["x"] + box["width"] <= width
    assert page.locator("#errors").bounding_box()["width"] > 0.9 * width


def test_the_theme_follows_the_system_and_can_be_switched(page, japanese):
    page.emulate_media(color_scheme="dark")
    page.goto(japanese)
    expect(page.locator("body")).to_have_css("background-color", "rgb(21, 25, 30)")
    page.click("#theme")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_many_languages_open_on_an_overview_and_each_has_a_view(page, languages):
    page.goto(languages)
    assert page.locator("h1:visible").all_inner_texts() == ["Inflection in 27 languages"]
    assert "mean accuracy" in page.locator("#findings li:visible").first.inner_text()
    assert page.locator("#findings li:visible").count() < 6
    expect(page.locator("#errors select[name=group]")).to_be_hidden()
    page.click("#accuracy th button[name=accuracy]")
    ranked = column(page, "accuracy", "language").all_inner_texts()
    assert (len(ranked), ranked[0], ranked[-1]) == (27, "Gulf Arabic", "Navajo")
    page.click("#accuracy a:text('Navajo')")
    expect(page.locator("h1:visible")).to_have_text("Navajo")
    expect(page.locator("#errors output")).to_contain_text("590 errors")
    assert page.locator("#errors select[name=group] option").count() == 1 + 3
    assert page.locator(ERRORS).count() == 50  # However many errors there are, few are drawn.
    page.go_back()
    expect(page.locator("h1:visible")).to_have_text("Inflection in 27 languages")


@pytest.mark.parametrize(("language", "typed", "found"), [("Navajo", "NAB'C", "Nábʼc"), ("Hebrew", "כתב", "כתָב")])
def test_a_search_needs_no_accents_capitals_or_points(page, languages, language, typed, found):
    page.goto(f"{languages}#view={language}")
    page.fill("#errors input", typed)
    assert column(page, "errors", "lemma").all_inner_texts() == [found]


def test_right_to_left_words_keep_their_order_and_show_a_vowels_difference(page, languages):
    page.goto(f"{languages}#view=Hebrew")
    lemma, form = page.locator("header bdi:visible").all()
    assert (lemma.inner_text(), form.inner_text()) == HEBREW[0][:2]
    assert lemma.bounding_box()["x"] + lemma.bounding_box()["width"] < form.bounding_box()["x"]
    marks = page.locator(ERRORS).first.locator("mark")
    assert marks.all_inner_texts() == ["תֵ", "תַ"]
    assert all(mark.bounding_box()["width"] > 3 for mark in marks.all())
