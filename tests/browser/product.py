"""Running the program, and measuring what the browser has drawn."""

import json
import os
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

from playwright.sync_api import Page

SAMPLES = Path(__file__).resolve().parent.parent / "samples"
LEASE = "lease -n 3 --param lease=30 --param renew=20 --param retry=10 --delay 1..1"


def command(arguments: str, program: str = "HUSTINGS") -> list[str]:
    return [str(Path(os.environ[program]).resolve()), *shlex.split(arguments)]


def run(arguments: str, folder: Path, program: str = "HUSTINGS") -> str:
    """What a command prints, whatever its verdict."""
    done = subprocess.run(
        command(arguments, program), cwd=folder, capture_output=True, text=True, check=False
    )
    assert done.returncode in (0, 1, 3), done.stderr
    return done.stdout


def saved_trace(check: str, folder: Path) -> Path:
    run(f"check {check} --traces traces", folder)
    return min((folder / "traces").iterdir())


@dataclass
class Server:
    link: str
    printed: str

    def at(self, path: str) -> str:
        return f"{self.link.split('#')[0]}#/steps/{path}"


@contextmanager
def explore(
    arguments: str,
    port: int = 0,
    program: str = "HUSTINGS",
    folder: Path | None = None,
    environment: dict[str, str] | None = None,
) -> Iterator[Server]:
    line = command(f"explore {arguments} --port {port}", program)
    env = {**os.environ, **(environment or {})}
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, cwd=folder, env=env) as server:
        try:
            assert server.stdout
            printed = ""
            while not (link := next(server.stdout)).startswith("http://127.0.0.1:"):
                printed += link
            yield Server(link.strip(), printed)
        finally:
            server.terminate()


@dataclass
class Box:
    text: str
    left: float
    top: float
    right: float
    bottom: float

    def meets(self, other: "Box") -> bool:
        across = min(self.right, other.right) - max(self.left, other.left)
        return across > 0.5 and min(self.bottom, other.bottom) - max(self.top, other.top) > 0.5

    def holds(self, other: "Box") -> bool:
        across = self.left - 1 <= other.left and other.right <= self.right + 1
        return across and self.top - 1 <= other.top and other.bottom <= self.bottom + 1


# The text and the bounds of an element. In a drawing, Firefox pads the client rectangle of text and
# of strokes, so there the bounds come from the geometry, on which browsers agree.
BOX = """element => {
    const isDrawn = element.ownerSVGElement && element.getClientRects().length;
    const {x, y, width, height} = isDrawn ? element.getBBox() : element.getBoundingClientRect();
    const matrix = isDrawn ? element.getScreenCTM() : {};
    const corners = [[0, 0], [width, 0], [0, height], [width, height]].map(
        ([across, down]) => new DOMPoint(x + across, y + down).matrixTransform(matrix));
    const [xs, ys] = ["x", "y"].map(axis => corners.map(corner => corner[axis]));
    const bounds = [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
    return [element.textContent, ...bounds];
}"""


def measure(page: Page, expression: str) -> Any:
    """A large value crosses from the browser many times faster as one string."""
    return json.loads(page.evaluate(f"JSON.stringify({expression})"))


def boxes(page: Page, selector: str) -> list[Box]:
    found = page.locator(selector).evaluate_all(f"all => JSON.stringify(all.map({BOX}))")
    return [Box(*box) for box in json.loads(found)]


def open_details(page: Page) -> None:
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")


def assert_labels_are_clear(page: Page) -> None:
    """No text of a drawing meets another, or leaves the drawing."""
    open_details(page)
    drawings = measure(
        page,
        f"""[...document.querySelectorAll("svg")].map(
            svg => [svg, ...svg.querySelectorAll("text")].map({BOX}))""",
    )
    for drawing, *labels in ([Box(*box) for box in found] for found in drawings):
        assert labels
        outside = [label.text for label in labels if not drawing.holds(label)]
        assert not outside, outside
        meeting = [(a.text, b.text) for a, b in combinations(labels, 2) if a.meets(b)]
        assert not meeting, meeting


def assert_is_legible(page: Page) -> None:
    """The page fits the screen, and all its text is large enough and stands out from its ground."""
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    texts = measure(
        page,
        """(() => {
        const parts = colour => colour.match(/[\\d.]+/g).map(Number);
        const linear = v => v <= 10 ? v / 3294 : ((v / 255 + 0.055) / 1.055) ** 2.4;
        const light = colour => {
            const [r, g, b] = parts(colour).map(linear);
            return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
        };
        const ground = node => {
            const paper = node.closest("svg")?.querySelector(".paper");
            if (paper) return getComputedStyle(paper).fill;
            const colour = getComputedStyle(node).backgroundColor;
            return parts(colour)[3] === 0 ? ground(node.parentElement) : colour;
        };
        const hasText = node => [...node.childNodes].some(n => n.nodeType === 3 && n.data.trim());
        const shown = [...document.querySelectorAll("body *")].filter(
            node => hasText(node) && node.getClientRects().length && node.localName !== "button");
        return shown.map(node => {
            const style = getComputedStyle(node), matrix = node.getScreenCTM?.();
            const ratio = light(matrix ? style.fill : style.color) / light(ground(node));
            const size = parseFloat(style.fontSize) * (matrix ? Math.hypot(matrix.a, matrix.b) : 1);
            return [node.textContent, size, Math.max(ratio, 1 / ratio)];
        });
    })()""",
    )
    assert texts
    faint = [(text, size, contrast) for text, size, contrast in texts if size < 10 or contrast < 4]
    assert not faint, faint
