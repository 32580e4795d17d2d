"""The report's size and speed, and its opening picture beside Graphviz's on the same graph."""

import itertools
import json
import random
import shutil
import subprocess
import time
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bench.harness import Setup, measure, table

DATA = {
    "Helpdesk": "process/Helpdesk.xes.gz",
    "Sepsis": "process/SEPSIS.xes.gz",
    "HDFS": "logs/hdfs/train.txt",
    "MSNBC": "clicks/msnbc.train.txt.gz",
    "FIFA": "clicks/fifa.train.txt.gz",
}
SVG = "{http://www.w3.org/2000/svg}"
SCREEN = (1000, 664)

# The boxes of all lines of text, and points along all arrows, in the picture's own units.
SURVEY = """() => {
    const svg = document.querySelector("svg");
    const texts = [...svg.querySelectorAll("g[class] > text")].map(text => {
        const {x, y, width, height} = text.getBBox();
        return [x, y + 0.2 * height, x + width, y + 0.8 * height];
    });
    const lines = [...svg.querySelectorAll(".edge > path, .nerode-arrow > path")].map(path => {
        const steps = Math.ceil(path.getTotalLength() / 8);
        return Array.from({length: steps + 1}, (_, step) => {
            const {x, y} = path.getPointAtLength(path.getTotalLength() * step / steps);
            return [x, y];
        });
    });
    const {width, height} = svg.querySelector("g.graph")?.getBBox() ?? svg.viewBox.baseVal;
    return {texts, lines, size: [width, height]};
}"""

Point = list[float]


def run(setup: Setup) -> None:
    setup.parts(pages, pictures)


def write_pages(path: Path) -> None:
    """Visits to 2,000 pages, each of which links to ten others."""
    draw = random.Random(1)
    links = [draw.sample(range(2000), 10) for _ in range(2000)]
    weights = [1 / rank for rank in range(1, 11)]
    with path.open("w") as file:
        for _ in range(50_000):
            visit = [0]
            while draw.random() < 0.95:
                visit += draw.choices(links[visit[-1]], weights)
            print(*(f"/page/{page}" for page in visit), file=file)


def models(setup: Setup) -> Iterator[tuple[str, Path, Path]]:
    """Each data set's name, the data, and the model learned from it."""
    inputs = {"Shop visits": Path("examples/shop-visits.txt")}
    inputs |= {name: setup.data / path for name, path in DATA.items() if setup.data}
    inputs["2,000 pages, generated"] = setup.generated("report-pages.txt", write_pages)
    for name, data in inputs.items():
        model = setup.scratch / f"report-{data.name}.json"
        if not model.exists():
            measure([setup.nerode, "learn", data, "-o", model])
        yield name, data, model


@contextmanager
def chromium() -> Iterator[Any]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_page(viewport={"width": 1366, "height": 768})


def until_usable(tab: Any, page: Path) -> float:
    """From asking for the page until a click on a state has filled the side panel."""
    tab.goto("about:blank")
    start = time.perf_counter()
    tab.goto(page.as_uri())
    tab.locator("#stage .nerode-state").nth(1).click()
    tab.wait_for_selector("#panel h2")
    return time.perf_counter() - start


def pages(setup: Setup) -> None:
    def row(tab: Any, name: str, data: Path, model: Path) -> list[str]:
        page = setup.scratch / "report.html"
        alone = measure([setup.nerode, "report", model, "-o", page], repeats=2)
        whole = measure([setup.nerode, "report", model, data, "-o", page])
        usable = min(until_usable(tab, page) for _ in range(2))
        states, size = len(json.loads(model.read_text())["states"]), page.stat().st_size / 1e6
        return [name, f"{states:,}", str(alone), str(whole), f"{size:.2f} MB", f"{usable:.2f} s"]

    header = ["Data", "States", "From the model", "With the data", "Page", "Usable after"]
    with chromium() as tab:
        table("The page", header, (row(tab, *model) for model in models(setup)))


def as_dot(picture: ET.Element, direction: str) -> str:
    """The boxes, arrows and texts of one of our pictures, for Graphviz to lay out."""
    style = [
        f"rankdir={direction}; ranksep=0.2; nodesep=0.2",
        "node [shape=box, style=rounded, fontname=Helvetica, fontsize=13, height=0.4]",
        "edge [fontname=Helvetica, fontsize=12]",
    ]
    states, arrows = [], []
    for group in picture.iter(f"{SVG}g"):
        texts = (text.text or "" for text in group.iter(f"{SVG}text"))
        label = json.dumps("\n".join(texts), ensure_ascii=False)
        if box := group.get("data-state") or group.get("data-group"):
            states.append(f"{box} [label={label}]")
        elif group.get("class") == "nerode-label":
            arrows.append(f"{group.get('data-from')} -> {group.get('data-to')} [label={label}]")
    # The busiest arrows go first, so that it is the rare ones that Graphviz turns backwards.
    return "\n".join(["digraph {", *style, *states, *reversed(arrows), "}"])


def cross(first: list[Point], second: list[Point]) -> bool:
    def side(a: Point, b: Point, c: Point) -> float:
        return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])

    return any(
        side(a, b, c) * side(a, b, d) < 0 and side(c, d, a) * side(c, d, b) < 0
        for a, b in itertools.pairwise(first)
        for c, d in itertools.pairwise(second)
        if abs(a[0] - c[0]) < 17 and abs(a[1] - c[1]) < 17
    )


def survey(tab: Any, svg: str) -> tuple[float, int, int]:
    """The scale at which it fits a laptop's screen, overlapping texts, and crossing arrows."""
    tab.set_content(svg[svg.index("<svg") :])
    found = tab.evaluate(SURVEY)
    scale = min(1, *(room / size for room, size in zip(SCREEN, found["size"], strict=True)))
    overlaps = sum(
        a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
        for a, b in itertools.combinations(found["texts"], 2)
    )
    return scale, overlaps, sum(cross(*two) for two in itertools.combinations(found["lines"], 2))


def pictures(setup: Setup) -> None:
    def row(tab: Any, name: str, model: Path) -> list[str]:
        page = measure([setup.nerode, "report", model, "-o", "-"]).output
        svg = page[page.index("<svg xmlns") : page.index("</svg>") + len("</svg>")]
        picture = ET.fromstring(svg)
        results = [survey(tab, svg)]
        if shutil.which("dot"):
            sources = (as_dot(picture, direction) for direction in ("TB", "LR"))
            drawn = (subprocess.check_output(["dot", "-Tsvg"], input=s, text=True) for s in sources)
            results.append(max(survey(tab, peer) for peer in drawn))
        shown = picture.attrib["aria-label"].removeprefix("State machine. ")
        return [
            name,
            shown,
            *(f"{s:.2f} / {overlaps} / {crossings}" for s, overlaps, crossings in results),
        ]

    chosen = [(name, model) for name, _, model in models(setup)]
    if setup.data:
        dyck = setup.scratch / "report-dyck.json"
        measure([setup.nerode, "learn-dfa", setup.data / "nsp/dyck-2-3", "-o", dyck])
        chosen.append(("Dyck DFA", dyck))
    title = "The opening picture: scale on a laptop / overlapping texts / crossing arrows"
    with chromium() as tab:
        table(title, ["Data", "Shows", "nerode", "dot"], (row(tab, *model) for model in chosen))
