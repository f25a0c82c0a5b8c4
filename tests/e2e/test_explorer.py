"""The explorer, in a headless browser. EXPLORER_PICTURES names a folder to keep screenshots in."""

import json
import os
import shutil
from pathlib import Path

import pytest
from cluster import wait_for
from harness import DOCUMENTS, SAMPLES, ask, build, labels_of, results, run, write
from serving import serving

webdriver = pytest.importorskip("selenium.webdriver")
pytestmark = pytest.mark.skipif(not shutil.which("chromedriver"), reason="chromedriver is missing")
MARKUP = '<img src=x onerror="document.title=1"> & "co"'


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learned")
    odd = write(folder / "odd.tsv", [(MARKUP, "IsA", "pet"), (MARKUP, "CapableOf", "bark")])
    build(SAMPLES / "everyday.tsv", odd, "-k", 20, "--learn", output=folder / "everyday.h5")
    return folder / "everyday.h5"


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, address):
        self.driver.get(address)
        self.settle()

    def settle(self, title=""):
        ready = "return document.title.includes(arguments[0]) && !!document.querySelector('section') && !document.querySelector('[aria-busy]')"
        wait_for(lambda: self.driver.execute_script(ready, title), 60)

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def texts(self, selector):
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent)",
            selector,
        )

    def first_column(self, card):
        return self.texts(f"section:nth-child({card}) td:first-child")

    def click(self, text):
        self.driver.find_element("link text", text).click()

    def choose(self, path):
        chooser = self.driver.find_element("id", "file")
        chooser.send_keys(str(Path(path).resolve()))
        wait_for(lambda: not chooser.get_attribute("value"), 60)

    def wait_for_marks(self, count):
        wait_for(lambda: self.texts("#marked") == [f"{count} marked"], 60)
        self.settle()

    def download(self, button="download", name="judged.tsv", keep_as="last.tsv"):
        self.driver.find_element("id", button).click()
        wait_for(lambda: Path(name).exists() and Path(name).stat().st_size > 0, 60)
        return [line.split("\t") for line in Path(name).replace(keep_as).read_text().splitlines()]

    def keep_picture(self, name):
        if "EXPLORER_PICTURES" in os.environ:
            self.driver.save_screenshot(f"{os.environ['EXPLORER_PICTURES']}/{name}.png")


@pytest.fixture
def page():
    options = webdriver.ChromeOptions()
    for flag in "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update --window-size=1200,1250".split():
        options.add_argument(flag)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.add_experimental_option("prefs", {"download.default_directory": str(Path.cwd())})
    with webdriver.Chrome(
        options=options, service=webdriver.chrome.service.Service(shutil.which("chromedriver"))
    ) as driver:
        yield Page(driver)
        assert [entry for entry in driver.get_log("browser") if entry["source"] != "network"] == []


def in_words(rows):
    return [f"{row['start']} {row['relation']} {row['end']}" for row in rows]


def test_a_concept_by_keyboard(page, learned):
    keys = webdriver.Keys
    with serving(learned) as server:
        page.open(server.address)
        page.press("dog", keys.ENTER)
        page.settle("dog")
        page.keep_picture("concept")
        neighbours = labels_of("similar", learned, "dog", "--top", 10)
        assert page.first_column(1) == neighbours
        assert page.first_column(2) == in_words(results("known", learned, "dog", "--top", 10))
        predicted = results("predict", learned, "dog", "_", "_", "--new", "--top", 10)
        assert page.texts(".wide td > div > span") == in_words(predicted)
        assert float(page.texts(".wide td.number")[0]) == pytest.approx(
            predicted[0]["confidence"], abs=1e-3
        )
        assert any("[everyday]" in reason for reason in page.texts("details li"))

        page.press(keys.TAB, keys.TAB, keys.ENTER)
        page.settle(neighbours[0])
        page.press("dgo", keys.ENTER)
        page.settle("dgo")
        assert "dog" in page.texts("[role=alert]")[0]


def test_any_label_is_text_and_fits_a_narrow_screen(page, learned):
    with serving(learned) as server:
        size = {"width": 360, "height": 1400, "deviceScaleFactor": 1, "mobile": False}
        page.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        page.open(server.address)
        page.press(MARKUP, webdriver.Keys.ENTER)
        page.settle(MARKUP)
        page.keep_picture("narrow")
        assert f"{MARKUP} IsA pet" in page.first_column(2) and page.texts("img") == []
        overflows = "return [document.documentElement, ...document.querySelectorAll('section')].some((node) => node.scrollWidth > node.clientWidth)"
        assert not page.driver.execute_script(overflows)


@pytest.mark.parametrize("words", [["complete", "--header"], ["complete", "--json"], ["audit"]])
def test_marked_rows_come_back_as_a_judged_file(page, learned, words):
    printed = run(words[0], learned, "--top", 60, *words[1:]).stdout
    listed = write("list.txt", "\ufeff" + printed.replace("\n", "\r\n"))
    rows = results(words[0], learned, "--top", 60)
    with serving(learned) as server:
        page.open(server.address + "#review=")
        page.driver.find_element("id", "file").send_keys(str(Path(listed).resolve()))
        wait_for(lambda: page.first_column(1) == in_words(rows[:50]), 60)
        page.press("tft")
        page.keep_picture("review")
        page.press(webdriver.Keys.UP, "f", "tf" * 27)
        assert page.first_column(1) == in_words(rows[50:])
        page.driver.find_element("id", "download").click()
        wait_for(Path("judged.tsv").exists, 60)
    expected = [1, 0, 0, *[1, 0] * 27]
    lines = Path("judged.tsv").read_text().splitlines()
    assert [int(line[-1]) for line in lines] == expected
    assert lines[0].split("\t")[1] == rows[0]["relation"]
    assert ask("evaluate", learned, "--labelled", "judged.tsv")["coverage"] == 1


ODD = [("=1+1", "IsA", '"sum"'), ("# tag", "IsA", "'=x"), ("-5", "IsA", "@home")]


def listing(name, rows):
    keys = ("start", "relation", "end")
    found = [dict(zip(keys, row, strict=True), confidence=0.5) for row in rows]
    return write(name, json.dumps({"query": [], "results": found}))


def numbered(count, relation="R"):
    return [(f"s{i}", relation, f"e{i}") for i in range(count)]


def test_marks_outlast_a_reload_two_tabs_and_the_server(page, learned):
    with serving(learned) as server:
        address = server.address + "#review="
        page.open(address)
        page.choose(listing("a.json", numbered(70)))
        page.press("tf" * 26)
        page.driver.refresh()
        page.wait_for_marks(52)
        page.keep_picture("resumed")
        first = page.driver.current_window_handle
        page.driver.switch_to.new_window("tab")
        second = page.driver.current_window_handle
        page.open(address)
        page.press("t")
        page.driver.switch_to.window(first)
        page.wait_for_marks(53)
        page.press(webdriver.Keys.DOWN, "f")
        page.driver.close()
        page.driver.switch_to.window(second)
        page.wait_for_marks(54)
    page.click("s50")
    wait_for(lambda: "does not answer" in "".join(page.texts("[role=alert]")), 60)
    page.click("Review")
    page.wait_for_marks(54)
    assert page.download() == [[*row, str(1 - i % 2)] for i, row in enumerate(numbered(54))]


def test_each_list_has_its_marks_and_a_download_resumes(page, learned):
    with serving(learned) as server:
        page.open(server.address + "#review=")
        page.choose(listing("a.json", numbered(40)))
        page.press("t" * 30)
        assert len(page.download(keep_as="marked.tsv")) == 30
        whole = page.download("save", "review.tsv", keep_as="whole.tsv")
        assert [row[3] for row in whole] == ["label", *["1"] * 30, *[""] * 10]
        page.choose(listing("b.json", numbered(45)))
        page.press("f" * 5)
        assert [row[3] for row in page.download()] == ["0"] * 5

    # Another port is another site to the browser, which keeps nothing for it.
    for files in (["whole.tsv"], ["marked.tsv", "a.json"], ["a.json", "marked.tsv"]):
        with serving(learned) as server:
            page.open(server.address + "#review=")
            page.wait_for_marks(0)
            for name in files:
                page.choose(name)
            page.press("f")
            assert [row[3] for row in page.download()] == [*["1"] * 30, "0"]
            page.driver.find_element("id", "forget").click()
            page.driver.switch_to.alert.accept()
            wait_for(lambda: "31" not in page.texts("#marked")[0], 60)


def test_a_download_stays_text_and_reads_back(page, learned):
    odd = "".join(json.dumps(dict(zip("spo", row, strict=True))) + "\n" for row in ODD)
    build(SAMPLES / "everyday.tsv", write("odd.jsonl", odd), "-k", 20)
    false = [
        (start, "IsA", end) for start in ("dog", "cat", "wren") for end in ("fruit", "tool", "fish")
    ]
    rows = [*ODD, *false, ("cat", "IsA", "pet")]
    with serving(learned) as server:
        page.open(server.address + "#review=")
        page.choose(listing("a.json", rows))
        page.press("ttt", "f" * 9)
        fields = [field for row in page.download(keep_as="marked.tsv") for field in row]
        assert not [field for field in fields if field.lstrip('"')[0] in "=+-@"]
        page.download("save", "review.tsv", keep_as="whole.tsv")
    with serving(learned) as server:
        page.open(server.address + "#review=")
        page.choose("marked.tsv")
        assert page.first_column(1) == [" ".join(row) for row in rows[:12]]
    for name in ("marked.tsv", "whole.tsv"):
        options = ["--judged", name, "--dimensions", 8, "--passes", 2, "-o", "judged.h5"]
        assert ask("learn", "m.h5", *options)["learned_judged"] == 12


def test_a_corpus_and_its_topics(page):
    build(DOCUMENTS, "--method", "lda", "-k", 4)
    with serving() as server:
        page.open(server.address)
        page.press("eggs", webdriver.Keys.ENTER)
        page.settle("eggs")
        found = labels_of("search", "m.h5", "eggs", "--top", 20, key="id")
        assert page.first_column(1) == found
        page.click(found[0])
        page.settle(found[0])
        assert page.first_column(1) == labels_of(
            "recommend", "m.h5", found[0], "--top", 20, key="id"
        )
        page.click("Topics")
        wait_for(lambda: page.texts("h2") == ["Topics"], 60)
        page.settle()
        page.keep_picture("topics")
        topics = [
            " · ".join(word["label"] for word in topic["words"])
            for topic in results("axes", "m.h5")
        ]
        assert page.texts("td:nth-child(3)") == topics


def test_a_search_shows_titles_and_marks_its_words(page):
    build(SAMPLES / "notes.jsonl", "--keep-text", "--method", "lda", "-k", 4)
    with serving() as server:
        page.open(server.address + "#search=mortgages")
        assert (
            page.texts("td a")[0] == "A first mortgage"
            and page.texts("mark")[:2] == ["mortgage"] * 2
        )
        page.keep_picture("search")
        page.open(server.address + "#axes=")
        wait_for(lambda: any("interest rate" in text for text in page.texts(".snippet")), 60)


def test_the_reports_map_zooms_and_moves(page, learned):
    run("report", learned, "-o", "page.html")
    page.open(Path("page.html").resolve().as_uri())

    def places():
        script = "return [...document.querySelectorAll('.dot')].map((dot) => dot.cx.baseVal.value)"
        return page.driver.execute_script(script)

    whole, names = places(), len(page.texts("svg .name"))
    page.driver.execute_script("document.querySelector('svg.map').focus()")
    page.press("+")
    zoomed = places()
    assert max(zoomed) - min(zoomed) == pytest.approx(2 * (max(whole) - min(whole)), rel=1e-3)
    page.press(webdriver.Keys.ARROW_RIGHT)
    assert places()[0] < zoomed[0]
    page.press("0")
    assert places() == whole and len(page.texts("svg .name")) == names
