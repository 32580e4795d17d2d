"""The report and the SVG drawing, in real headless Chromium."""

import collections
import csv
import json
import random
import re

import pytest

AWKWARD = [
    "<img src=x onerror=alert(1)>",
    "</script><b>bold",
    "say \"hi\" & 'bye'",
    "😀 party",
    "שלום עולם",
    "&amp; ${x} {0}",
]
STATE = "#stage .nerode-state"
LIT = f"{STATE}.lit"


def orders(count, seed):
    """After `address`, those who came from the cart mostly pay, and the others mostly leave."""
    draw = random.Random(seed)
    for _ in range(count):
        by_cart = draw.random() < 0.6
        events = ["home", "cart" if by_cart else "my account", "address"]
        yield events + ["pay", "confirm"] * (draw.random() < (0.9 if by_cart else 0.1))


def wanderings(count):
    """A model too large for one picture: each of 60 pages leads to three others."""
    draw = random.Random(1)
    links = [draw.sample(range(60), 3) for _ in range(60)]
    for _ in range(count):
        pages = [0]
        while draw.random() < 0.9:
            pages.append(draw.choices(links[pages[-1]], [12, 3, 1])[0])
        yield [f"page {page}" for page in pages]


def browsings(count):
    """Traffic too thin for a picture of states: six sections, in each of which 30 pages link up."""
    draw = random.Random(1)
    links = [draw.sample(range(page % 6, 180, 6), 5) for page in range(180)]
    for _ in range(count):
        pages = [draw.randrange(180)]
        while draw.random() < 0.9:
            pages.append(draw.choice(links[pages[-1]]))
        yield [f"{'abcdef'[page % 6]}{page}" for page in pages]


@pytest.fixture(scope="module")
def pages(cli, tmp_path_factory):
    """A folder of models, each with its report."""
    folder = tmp_path_factory.mktemp("report")

    def table(name, cases):
        with open(folder / name, "w", newline="", encoding="utf-8") as file:
            rows = ([case, event, "a secret"] for case, events in cases for event in events)
            csv.writer(file).writerows([["case", "event", "note"], *rows])
        return folder / name

    def report(name, training, today=None):
        data = table(f"{name}.csv", ((f"<i>{n}", events) for n, events in enumerate(training)))
        cli("learn", data, "-o", folder / f"{name}.json")
        data = table("today.csv", today.items()) if today else data
        cli("report", folder / f"{name}.json", data, "-o", folder / f"{name}.html")

    today = {f"fine-{n}": events for n, events in enumerate(orders(50, 2))}
    today |= {f"skip-{n}": ["home", "cart", "pay", "confirm"] for n in range(3)}
    report("shop", orders(3000, 1), today | {"odd": ["home", "cart", "address", "<u>refund"]})
    report("habits", ["abca", "abcb", "bacc", "cbab", "ccab", "bbc"] * 100)
    report("awkward", [AWKWARD] * 150 + [AWKWARD[:2]] * 50)
    report("large", wanderings(4000))
    report("thin", browsings(3000))
    cli("compile", "[a-z]+(-[0-9]{2})?", "-o", folder / "dfa.json")
    (folder / "words.txt").write_text("abc-12\nabc-1x\n")
    cli("report", folder / "dfa.json", folder / "words.txt", "-o", folder / "dfa.html")
    example = {"symbols": ["a"], "next": [["a", "b"], []], "accept": [False, True]}
    (folder / "guess.jsonl").write_text(json.dumps(example))
    cli("learn-dfa", folder / "guess.jsonl", "-o", folder / "guess.json")
    cli("report", folder / "guess.json", "-o", folder / "guess.html")
    return folder


@pytest.fixture(scope="module")
def browser(module, program):
    with module("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def visit(browser, pages):
    """Opens a page. The test fails if it logs anything, opens a dialog or makes a request."""
    opened, trouble = [], []

    def open_page(name, width=1366, **context):
        page = browser.new_page(viewport={"width": width, "height": 768}, **context)
        page.set_default_timeout(15_000)
        url = (pages / f"{name}.html").as_uri()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(what))
        page.on("request", lambda request: request.url == url or trouble.append(request.url))
        page.goto(url)
        opened.append(page)
        return page

    yield open_page
    for page in opened:
        page.close()
    assert trouble == []


def box(page, name):
    title = page.locator("title", has_text=re.compile(f"^{re.escape(name)}(:|$)"))
    return page.locator(STATE, has=title)


def names(page, selector):
    titles = page.locator(f"{selector} > title").all_text_contents()
    return {title.partition(": reached")[0] for title in titles}


def trace(page, text):
    page.get_by_label("Trace a sequence").fill(text)
    return page.inner_text("#panel .verdict")


def drawn_width(page):
    return page.locator("#stage svg").bounding_box()["width"]


def test_the_top_says_what_was_read_and_how_well_it_fits(visit, pages):
    fit = json.loads((pages / "shop.json").read_text())["training"]["fit"]
    header = visit("shop").inner_text("header")
    for fact in ["3,000 sequences", "today.csv", "flagged\nof 54 sequences", "less surprised"]:
        assert fact in header
    assert f"{fit['bits_per_event']:.2f}" in header
    assert f"first-order chain: {fit['chain_bits_per_event']:.2f}" in header


def test_the_page_holds_ids_and_events_but_no_other_column_or_folder(visit, pages):
    text = (pages / "shop.html").read_text(encoding="utf-8")
    assert "skip-0" in text and "secret" not in text and str(pages) not in text
    assert "no other column" in visit("shop").inner_text("footer")


def test_the_page_does_not_repeat_a_teachers_command(cli, pages):
    model = json.loads((pages / "guess.json").read_text())
    model["provenance"]["extraction"] = {"teacher": "ask --key secret", "queries": 1234}
    page = cli("report", "-", "-o", "-", stdin=json.dumps(model)).stdout
    assert "1,234" in page and "secret" not in page


def test_a_click_shows_the_way_in_what_comes_next_and_cases(visit):
    page = visit("shop")
    box(page, "cart › address").click()
    assert page.inner_text("#panel h2") == "cart › address"
    by_cart = [events for events in orders(3000, 1) if "cart" in events]
    paid = round(100 * sum("pay" in events for events in by_cart) / len(by_cart))
    panel = " ".join(page.inner_text("#panel").split())
    assert f"Reached {len(by_cart):,} times" in panel
    assert "home cart address" in panel and f"pay {paid}% the end {100 - paid}%" in panel
    assert names(page, LIT) == {"start", "home", "cart", "cart › address", "pay"}
    page.locator("#panel [data-trace]").first.click()
    assert page.inner_text("#panel h2").startswith("Case fine-")
    assert "cart › address" in names(page, LIT)


def test_search_lights_the_matches_and_enter_opens_the_busiest(visit):
    page = visit("shop")
    page.get_by_label("Find a state").fill("ADDR")
    assert names(page, LIT) == {"cart › address", "my account › address"}
    page.keyboard.press("Enter")
    assert page.inner_text("#panel h2") == "cart › address"
    page.get_by_label("Find a state").fill("nowhere")
    assert page.inner_text("#panel h2") == "0 states found"


@pytest.mark.parametrize("text", ["home my account address", "Home, my account > address "])
def test_a_typed_sequence_is_traced(visit, text):
    page = visit("shop")
    assert trace(page, text) == "The model knows every step."
    assert names(page, LIT) == {"start", "home", "my account", "my account › address"}


def test_a_typed_sequence_shows_where_it_leaves_the_model(visit):
    page = visit("shop")
    assert trace(page, "home pay") == "Event 2 was never seen here."
    assert names(page, f"{STATE}.alarm") == {"home"}
    assert page.locator(".detour.odd").count() == 1
    assert trace(page, "home cart teleport") == "Event 3 is not an event of the model."


@pytest.mark.parametrize("name", ["shop", "large", "habits"])
def test_a_traced_sequence_ends_in_the_state_that_predict_names(visit, cli, pages, name):
    page, draw, model = visit(name), random.Random(3), pages / f"{name}.json"
    known = json.loads(model.read_text())["alphabet"]
    for length in [2, 3, 4, 5] * 4:
        events = draw.choices([*known, "new"], k=length)
        state = json.loads(cli("predict", model, *events, "--json").stdout)["state"]
        trace(page, ", ".join(events))
        last = page.locator("#panel ol > li:has(.event)").last
        assert last.get_attribute("data-to") == str(state)


def test_history_that_matters_is_shown_with_its_rates(visit):
    card = visit("shop").locator("#history .cards > li").first
    assert card.locator("h3 .event").first.inner_text() == "address"
    rates = sorted(float(rate[:-1]) for rate in card.locator(".bar b").all_inner_texts())
    assert rates[0] == pytest.approx(10, abs=3) and rates[-1] == pytest.approx(90, abs=3)
    assert set(card.locator("button").all_inner_texts()) == {"cart", "my account"}


def test_paths_and_ends_are_listed_commonest_first(visit):
    page = visit("shop")
    (events, count), *_ = collections.Counter(map(tuple, orders(50, 2))).most_common()
    first = page.locator("#paths li").first
    assert first.locator(".event").all_inner_texts() == list(events)
    assert first.locator(".bar").inner_text().strip() == f"{count / 54:.0%}"
    assert page.locator("#ends li button").first.inner_text() == "confirm"


def test_size_against_fit_suggests_a_limit_that_learn_takes(visit, cli, pages):
    page = visit("large")
    bits = [float(cell) for cell in page.locator("#sizes td:nth-child(2)").all_inner_texts()]
    assert bits[0] > 1.5 * bits[-1] and page.locator("#sizes circle").count() >= len(bits)
    states = int(page.inner_text("#sizes .suggested td"))
    cli("learn", pages / "large.csv", "--max-states", states, "-o", pages / "smaller.json")
    fit = json.loads((pages / "smaller.json").read_text())["training"]["fit"]
    expected = float(page.inner_text("#sizes .suggested td:nth-child(2)"))
    assert fit["bits_per_event"] == pytest.approx(expected, rel=0.1)
    command = ["report", pages / "large.json", pages / "large.csv", "-o", "-", "--no-sizes"]
    assert 'id="sizes"' not in cli(*command).stdout


def test_findings_are_grouped_and_each_is_traced(visit):
    page = visit("shop")
    assert page.locator("#findings li > b").all_inner_texts() == ["3", "1"]
    assert "<u>refund" in page.inner_text("#findings")
    assert page.locator("header dd").first.inner_text() == "4"
    button = page.locator("#findings button").first
    button.click()
    assert page.inner_text("#panel h2") == "Case skip-0"
    assert "address" in page.inner_text("#panel .verdict")
    assert names(page, f"{STATE}.alarm") == {"cart"}
    page.get_by_role("button", name="Back").click()
    assert button.evaluate("button => button === document.activeElement")


def test_a_note_of_several_lines_reads_as_one_paragraph(cli, pages):
    page = cli("report", pages / "thin.json", pages / "shop.csv", "-o", "-", "--no-sizes").stdout
    lead = re.search(r'id="findings">.*?</p>', page)[0]
    assert "normal sequences" in lead and "\\n" not in lead


def test_a_large_model_owns_up_to_what_it_hides_and_shows_more_on_request(visit):
    page = visit("large")

    def coverage():
        pattern = r"(\d+) of \d+ states .* ([\d.]+)% of all events"
        states, share = re.search(pattern, page.inner_text("#caption")).groups()
        assert int(states) == page.locator(STATE).count()
        return float(share)

    opening, drawn = coverage(), names(page, STATE)
    page.get_by_label("Detail").press("ArrowRight")
    assert coverage() > opening
    page.get_by_label("Detail").press("End")
    hidden = min(names(page, STATE) - drawn)
    page.get_by_label("Detail").press("Home")
    page.get_by_label("Find a state").fill(hidden)
    page.locator("#panel").get_by_role("button", name=hidden, exact=True).click()
    assert names(page, f"{STATE}.focus") == {hidden}


def test_thin_traffic_opens_as_an_outline_whose_groups_lead_to_states(visit, cli, pages):
    page = visit("thin")
    caption = page.inner_text("#caption")
    assert caption in cli("export", pages / "thin.json", "--to", "svg").stdout
    states, share = re.search(r"outline: (\d+) states .* (\d+)% of all events", caption).groups()
    sizes = re.findall(
        r"(\d+) states?", " ".join(page.locator(f"{STATE} text").all_text_contents())
    )
    assert 1 + sum(map(int, sizes)) == int(states) and int(share) > 60
    page.locator(STATE).nth(1).click()
    assert page.inner_text("#panel h2") == f"{sizes[0]} states in this group"
    members = page.locator("#panel .link").all_inner_texts()
    assert len({name.split(" › ")[-1][0] for name in members}) == 1
    page.locator("#panel .link").first.click()
    assert page.inner_text("#panel h2") == members[0]
    page.keyboard.press("Escape")
    page.get_by_label("Detail").press("ArrowRight")
    assert f"of {states} states" in page.inner_text("#caption")


def test_zoom_and_drag(visit):
    page = visit("shop")
    fitted = drawn_width(page)
    for _ in range(5):
        page.get_by_label("Zoom in").click()
    assert drawn_width(page) > 2 * fitted
    before, stage = box(page, "start").bounding_box(), page.locator("#stage").bounding_box()
    page.mouse.move(stage["x"] + 300, stage["y"] + 200)
    page.mouse.down()
    page.mouse.move(stage["x"] + 360, stage["y"] + 240, steps=4)
    page.mouse.up()
    after = box(page, "start").bounding_box()
    assert max(after["x"] - before["x"], after["y"] - before["y"]) >= 39
    assert page.inner_text("#panel") == ""
    page.get_by_role("button", name="Fit").click()
    assert drawn_width(page) == fitted


def test_the_keyboard_is_enough(visit):
    page = visit("shop")
    page.locator("#stage").focus()
    fitted = drawn_width(page)
    page.keyboard.press("+")
    assert drawn_width(page) > fitted
    for key in ["0", "Tab", "Tab", "Enter"]:
        page.keyboard.press(key)
    assert drawn_width(page) == fitted and page.inner_text("#panel h2") == "home"
    page.keyboard.press("Escape")
    assert page.locator(LIT).count() == 0 and page.is_visible("#guide")


def test_awkward_names_show_literally(visit):
    page = visit("awkward")
    assert page.locator("#paths li").first.locator(".event").all_inner_texts() == AWKWARD
    assert names(page, STATE) == {"start", *AWKWARD}
    for name in AWKWARD:
        lines = box(page, name).locator(".nerode-name").all_text_contents()
        assert "".join(lines).replace(" ", "") == name.replace(" ", "")
        box(page, name).click()
        assert page.inner_text("#panel h2") == name
    assert "Case <i>0" in page.inner_text("#panel")
    assert trace(page, " ".join(AWKWARD)) == "The model knows every step."
    assert page.locator("#panel ol .event").all_inner_texts() == AWKWARD
    assert page.locator("img").count() == 0 and page.locator("script").count() == 2


def test_a_dfa_shows_acceptance_and_samples_and_judges_what_is_typed(visit):
    page = visit("dfa")
    assert page.locator(f"{STATE}.nerode-final").count() == 2
    assert page.locator("#accepting li").count() == 2
    assert "a–z" in page.text_content("#stage")
    for column, accepted in zip(page.locator("#samples ol").all(), [True, False], strict=True):
        for button in column.locator("button").all()[:3]:
            button.click()
            assert (page.inner_text("#panel .verdict") == "Accepted.") == accepted
    assert trace(page, "abc-12") == "Accepted."
    assert trace(page, "abc-1") == "Rejected: it stops too early."
    assert trace(page, "ab1") == "Event 3 is not allowed here."
    assert trace(page, "ab c").startswith("Event 3 ")
    assert page.inner_text("#findings mark") == "x"


def test_a_guessed_edge_is_listed_and_marked(visit):
    page = visit("guess")
    assert page.locator("#guesses .event").all_inner_texts() == ["b"]
    dashed = page.locator("#stage [stroke-dasharray]").count()
    assert dashed or "b?" in page.text_content("#stage")


@pytest.mark.parametrize("name", ["shop", "awkward", "large", "thin", "dfa"])
def test_text_in_the_opening_view_is_legible_and_stays_in_its_box(visit, name):
    page = visit(name)
    scale = page.locator("#stage svg").evaluate("svg => svg.getScreenCTM().a")
    spills = page.locator("#stage text").evaluate_all(
        """texts => texts.filter(text =>
            text.getBBox().width > text.parentNode.querySelector("rect").getBBox().width
        ).map(text => text.textContent)"""
    )
    assert scale >= 0.7 and spills == []


@pytest.mark.parametrize("name", ["shop", "awkward", "dfa"])
def test_a_phone_needs_no_sideways_scrolling(visit, name):
    page = visit(name, width=360, has_touch=True)
    box(page, "start").tap()
    assert page.inner_text("#panel h2") == "start"
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_enough_contrast(visit, scheme):
    def luminance(colour):
        parts = [int(part) / 255 for part in re.findall(r"\d+", colour)]
        linear = [p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    page = visit("shop", color_scheme=scheme)
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (luminance(paper) < 0.2) == (scheme == "dark")
    pairs = page.locator("#stage text").evaluate_all(
        """texts => texts.map(text => [text, text.parentNode.querySelector("rect")]
            .map(part => getComputedStyle(part).fill))"""
    )
    inks = page.locator("h1, .lead, nav a, .link, footer").evaluate_all(
        "elements => elements.map(element => getComputedStyle(element).color)"
    )
    for pair in pairs + [[ink, paper] for ink in inks]:
        dark, light = sorted(map(luminance, pair))
        assert light / dark >= 4.5, pair


def test_the_page_reads_without_its_script(visit):
    page = visit("shop", java_script_enabled=False)
    assert box(page, "cart › address").is_visible() and page.is_visible("#history .cards")


def test_an_exported_picture_is_a_valid_image(visit, cli, pages):
    picture = cli("export", pages / "awkward.json", "--to", "svg").stdout
    page = visit("guess")
    width = page.evaluate(
        """async markup => {
            const image = new Image();
            image.src = "data:image/svg+xml," + encodeURIComponent(markup);
            await image.decode();
            return image.naturalWidth;
        }""",
        picture,
    )
    assert width > 100


def test_the_same_bytes_at_any_number_of_threads(cli, pages):
    command = ["report", pages / "large.json", pages / "large.csv", "-o", "-", "--threads"]
    assert cli(*command, 1).stdout == cli(*command, 3).stdout


def test_the_page_never_replaces_an_input(cli, pages):
    for target in ["shop.json", "shop.csv"]:
        command = ["report", pages / "shop.json", pages / "shop.csv", "-o", pages / target]
        assert "also an input" in cli(*command, status=2).stderr
