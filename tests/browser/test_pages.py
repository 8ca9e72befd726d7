"""Opens the pages of `--html`, on a phone and on a laptop, in light and in dark."""

import json
from pathlib import Path
from typing import Literal

import pytest
from playwright.sync_api import Page, expect
from product import assert_is_legible, assert_labels_are_clear, boxes, run

SCHEMES: list[Literal["light", "dark"]] = ["light", "dark"]
BULLY = "bully -n 3 --dead 2 --delay 1..5 --property at-most-one-live-leader"
FAILOVERS = "raft -n 3 --for 1500 --at 700:crash=leader --trials 30 --distribution"


def show(page: Page, command: str, folder: Path, program: str = "HUSTINGS") -> None:
    run(f"{command} --html page.html", folder, program)
    address, asked = (folder / "page.html").as_uri(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(address)
    assert asked == [address]


def assert_suits_every_screen(page: Page, answer: str) -> None:
    for width in (375, 1280):
        page.set_viewport_size({"width": width, "height": 667})
        expect(page.locator("h1 + *")).to_contain_text(answer)
        assert_labels_are_clear(page)
        assert all(it.right <= width for it in boxes(page, "td, .plot"))
        grounds = set()
        for scheme in SCHEMES:
            page.emulate_media(color_scheme=scheme)
            assert_is_legible(page)
            grounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(grounds) == 2


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("check algorithm-p -n 1..3 --fault duplicate", "is violated at n = 2..3"),
        ("check chang-roberts beep-feedback -n 2", "every property holds at n = 2"),
        ("check chang-roberts -n 2,6 --max-states 50", "are inconclusive at n = 6"),
        ("survey le-lann", "holds"),
        ("exact beep-fixed -n 2,3 --fault missed-beep=1/10 --distribution", "a run can break"),
        ("simulate algorithm-p -n 4,8 --fault duplicate=0.1 --trials 50", "at-most-one-leader"),
        (f"simulate {FAILOVERS} --sweep timeout=150..155,150..200,150..300", "no run broke"),
        ("simulate algorithm-p -n 4 --trials 50", "no run broke a property"),
        ("simulate beep-fixed -n 4 --sweep fault.missed-beep=0,0.2", "at 1 of 2 points"),
        (f"check {BULLY} --sweep timeout=10,11", "holds for timeout = 11"),
        ("reproduce xu-jeavons --trials 20", " claims: "),
    ],
)
def test_a_page_is_legible_with_its_verdict_first(
    page: Page, tmp_path: Path, command: str, answer: str
) -> None:
    show(page, command, tmp_path)
    assert_suits_every_screen(page, answer)


def test_a_legend_of_eighteen_algorithms_is_legible(page: Page, tmp_path: Path) -> None:
    names = [it["algorithm"] for it in json.loads(run("list --format json", tmp_path))["results"]]
    show(page, f"estimate {' '.join(names[:18])} -n 4,8,16,32,64 --trials 4", tmp_path)
    expect(page.locator("svg").first).to_contain_text(names[17])
    assert_suits_every_screen(page, names[0])


def test_a_check_tells_and_draws_each_counterexample(page: Page, tmp_path: Path) -> None:
    check = "check algorithm-p -n 2..3 --fault duplicate"
    results = json.loads(run(f"{check} --format json", tmp_path))["results"]
    violated = [it for part in results for it in part["properties"] if it["verdict"] == "violated"]
    show(page, check, tmp_path)
    expect(page.locator(".run svg")).to_have_count(len(violated))
    expect(page.locator(".run pre").first).to_contain_text("is duplicated  [fault]")
    expect(page.locator(".run svg").first.locator(".leader")).to_have_count(2)


def test_merged_shards_have_a_page(page: Page, tmp_path: Path) -> None:
    for shard in (1, 2):
        check = f"check algorithm-p -n 4 --fault duplicate --shard {shard}/2 --format json"
        (tmp_path / f"{shard}.json").write_text(run(check, tmp_path))
    show(page, "merge .", tmp_path)
    expect(page.locator("h1 + *")).to_contain_text("at-most-one-leader is violated at n = 4")
    expect(page.locator(".run svg").first).to_be_visible()


def test_markup_in_a_model_stays_text(page: Page, tmp_path: Path) -> None:
    show(page, "check -n 2", tmp_path, "MARKUP")
    for part in (".run svg", ".run pre"):
        expect(page.locator(part).first).to_contain_text("<b>x</b>")
    expect(page.locator("b, i")).to_have_count(0)
