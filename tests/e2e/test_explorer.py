"""The explorer, in a headless browser. EXPLORER_PICTURES names a folder to keep screenshots in."""

import json
import os
import shutil
from pathlib import Path

import pytest
from cluster import wait_for
from doubles import triples_in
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

    def listed(self):
        return self.texts("td:first-child > div > span")

    def narrow(self):
        """Firefox keeps its window a little wider than a telephone."""
        if self.driver.name == "firefox":
            return self.driver.set_window_size(390, 1100)
        size = {"width": 390, "height": 1100, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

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
            self.driver.save_screenshot(
                f"{os.environ['EXPLORER_PICTURES']}/{name}-{self.driver.name}.png"
            )


def chromium():
    options = webdriver.ChromeOptions()
    for flag in "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update --window-size=1200,1250".split():
        options.add_argument(flag)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.add_experimental_option("prefs", {"download.default_directory": str(Path.cwd())})
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    return webdriver.Chrome(options=options, service=service)


def firefox():
    if not shutil.which("geckodriver") or not shutil.which("firefox"):
        pytest.skip("Firefox or geckodriver is missing")
    options = webdriver.FirefoxOptions()
    options.add_argument("--headless")
    beside = Path(shutil.which("firefox")).resolve()
    options.binary_location = str(next(beside.parent.glob("FirefoxApp/firefox"), beside))
    for name, value in {
        "network.dns.disabled": True,
        "network.proxy.type": 0,
        "browser.download.folderList": 2,
        "browser.download.dir": str(Path.cwd()),
        "browser.download.alwaysOpenPanel": False,
    }.items():
        options.set_preference(name, value)
    service = webdriver.firefox.service.Service(shutil.which("geckodriver"), log_path=os.devnull)
    driver = webdriver.Firefox(options=options, service=service)
    driver.set_window_size(1200, 1250)
    return driver


@pytest.fixture
def page(request):
    browser = getattr(request, "param", chromium)
    with browser() as driver:
        yield Page(driver)
        if browser is chromium:
            assert [each for each in driver.get_log("browser") if each["source"] != "network"] == []


in_both_browsers = pytest.mark.parametrize("page", [chromium, firefox], indirect=True)
OVERFLOWS = "return [document.documentElement, ...document.querySelectorAll('section')].some((node) => node.scrollWidth > node.clientWidth)"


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
        assert not page.driver.execute_script(OVERFLOWS)


@pytest.mark.parametrize("words", [["complete", "--header"], ["complete", "--json"], ["audit"]])
def test_marked_rows_come_back_as_a_judged_file(page, learned, words):
    printed = run(words[0], learned, "--top", 60, *words[1:]).stdout
    listed = write("list.txt", "\ufeff" + printed.replace("\n", "\r\n"))
    rows = results(words[0], learned, "--top", 60)
    with serving(learned) as server:
        page.open(server.address + "#review=")
        page.driver.find_element("id", "file").send_keys(str(Path(listed).resolve()))
        wait_for(lambda: page.listed() == in_words(rows[:50]), 60)
        page.press("tft")
        page.keep_picture("review")
        page.press(webdriver.Keys.UP, "f", "tf" * 27)
        assert page.listed() == in_words(rows[50:])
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


@in_both_browsers
def test_a_review_with_reasons_goes_back_into_the_model(page, learned):
    run("audit", learned, "--top", 8, "--explain", "-o", "doubtful.tsv")
    rows = results("audit", learned, "--top", 8)
    with serving(learned) as server:
        page.open(server.address + "#review=")
        page.choose("doubtful.tsv")
        assert page.listed() == in_words(rows)
        assert page.texts(".snippet")[0] == "asserted by everyday"
        reasons = page.texts(".reasons li")
        assert len(reasons) >= 8 and not any(each.startswith("counts") for each in reasons)
        page.press("ftu")
        held = "document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {key: 'f', repeat: true, bubbles: true}))"
        page.driver.execute_script(held)
        page.wait_for_marks(3)
        page.keep_picture("reasons")
        stops = "return [...document.querySelectorAll('table a, table button')].filter((node) => node.tabIndex >= 0).length"
        assert page.driver.execute_script(stops) == 5
        page.press("d")
        wait_for(lambda: Path("judged.tsv").exists() and Path("judged.tsv").stat().st_size > 0, 60)
    about = ask("update", learned, "--verdicts", "judged.tsv", "-o", "next.h5")
    assert (about["verdicts"], about["verdicts_unmarked"]) == (2, 1)
    assert results("predict", "next.h5", *triples_in(rows)[0])[0]["denied"]


@in_both_browsers
def test_pairs_are_reviewed_on_a_narrow_screen(page, learned):
    write("pairs.tsv", run("duplicates", learned, "--top", 5, "--explain").stdout)
    pairs = [[row["left"], row["right"]] for row in results("duplicates", learned, "--top", 5)]
    with serving(learned) as server:
        page.narrow()
        page.open(server.address + "#review=")
        page.choose("pairs.tsv")
        assert page.listed() == [" = ".join(pair) for pair in pairs]
        page.press("tf")
        page.wait_for_marks(2)
        page.keep_picture("pairs")
        assert not page.driver.execute_script(OVERFLOWS)
        marked = page.download(name="same.tsv", keep_as="marked.tsv")
    assert marked == [["left", "right", "label"], [*pairs[0], "1"], [*pairs[1], "0"]]
    before = ask("info", learned)["rows"]
    assert ask("update", learned, "--same", "marked.tsv", "-o", "next.h5")["rows"] == before - 1


@in_both_browsers
def test_lists_go_on_and_back_keeps_the_place(page, learned):
    known = results("known", learned, "mammal", "--top", 1000)
    with serving(learned) as server:
        page.open(server.address + "#concept=mamal")
        page.click("mammal")
        page.settle("mammal")
        assert page.texts(".more")[1].startswith(f"10 of {len(known)}.")
        page.driver.find_elements("css selector", ".more button")[1].click()
        wait_for(lambda: page.first_column(2) == in_words(known[:30]), 60)
        page.driver.execute_script("scrollTo(0, 150)")
        place = page.driver.execute_script("return scrollY")
        page.driver.execute_script("document.querySelector('td a').click()")
        wait_for(lambda: not page.driver.title.startswith("mammal"), 60)
        page.driver.back()
        page.settle("mammal")
        wait_for(lambda: page.driver.execute_script("return scrollY") == place > 0, 60)
        assert page.first_column(2) == in_words(known[:30])
        assert page.driver.execute_script("return window.number(0.99997)") == "0.9999"

        page.driver.execute_script(
            "window.whole = window.fetch; window.fetch = () => Promise.reject(new Error())"
        )
        page.press("dog", webdriver.Keys.ENTER)
        wait_for(lambda: "does not answer" in "".join(page.texts("[role=alert]")), 60)
        page.driver.execute_script("window.fetch = window.whole")
        page.press(webdriver.Keys.ENTER)
        wait_for(lambda: page.first_column(1) == labels_of("similar", learned, "dog"), 60)


def test_a_hit_can_be_read(page):
    build(SAMPLES / "notes.jsonl", "--keep-text", "-k", 4)
    notes = [json.loads(line) for line in (SAMPLES / "notes.jsonl").read_text().splitlines()]
    note = next(each for each in notes if each["title"] == "A first mortgage")
    with serving() as server:
        page.open(server.address + "#search=mortgages")
        page.click(note["title"])
        wait_for(lambda: page.texts(".reading") == [note["text"]], 60)
        assert page.texts("h3") == [note["title"]] and page.texts("h2") == ["Document", "Like it"]


@in_both_browsers
def test_the_report_keeps_what_was_found_in_sight_on_a_narrow_screen(page, learned):
    run("report", learned, "-o", "page.html")
    address = Path("page.html").resolve().as_uri()
    write(
        "frame.html",
        f'<iframe src="{address}" width="390" height="1100" style="border:0"></iframe>',
    )
    page.driver.get(Path("frame.html").resolve().as_uri())
    page.driver.switch_to.frame(0)
    page.settle()
    assert not page.driver.execute_script(OVERFLOWS)
    smallest = "return Math.min(...[...document.querySelectorAll('svg:not(.map) text')].map((node) => 11 * node.getScreenCTM().a))"
    assert page.driver.execute_script(smallest) > 10
    in_sight = """const {width, height} = document.querySelector('svg.map').viewBox.baseVal;
        const dot = [...document.querySelectorAll('.dot')].find((each) => each.textContent === arguments[0]);
        const [x, y] = [dot.cx.baseVal.value, dot.cy.baseVal.value];
        return x >= 0 && x <= width && y >= 0 && y <= height;"""
    for label in page.texts(".dot")[::40]:
        page.driver.execute_script("location.hash = encodeURIComponent(arguments[0])", label)
        wait_for(lambda label=label: f"Nearest to {label}:" in page.texts("#found")[0], 60)
        for _ in range(3):
            page.driver.find_element("xpath", "//button[.='Zoom in']").click()
        assert page.driver.execute_script(in_sight, label)
    page.driver.execute_script("location.hash = 'anim'")
    wait_for(lambda: "wild animal" in page.texts("#found")[0], 60)
    page.driver.execute_script("document.querySelectorAll('section')[2].scrollIntoView()")
    page.keep_picture("report")
