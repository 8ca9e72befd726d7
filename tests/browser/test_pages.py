"""Opens the pages of `--html`, on a phone and on a laptop, in light and in dark."""

import json
from pathlib import Path
from typing import Literal

import pytest
from playwright.sync_api import Page, expect
from product import LEASE, assert_is_legible, assert_labels_are_clear, boxes, run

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
        ("exact beep-fixed -n 2,3 --fault missed-beep=1/10 --distribution", "a run can violate"),
        ("simulate algorithm-p -n 4,8 --fault duplicate=0.1 --trials 50", "at-most-one-leader"),
        (f"simulate {FAILOVERS} --sweep timeout=150..155,150..200,150..300", "no run violated"),
        ("simulate algorithm-p -n 4 --trials 50", "no run violated a property"),
        ("simulate beep-fixed -n 4 --sweep fault.missed-beep=0,0.2", "at 1 of 2 points"),
        (f"check {BULLY} --sweep timeout=10,11", "holds for timeout = 11"),
        ("check itai-rodeh -n 2 --expect bounded", "are bounded"),
        ("exact beep-fixed -n 2 --sweep fault.missed-beep=0,1/10,1/2", "at 2 of 3 points"),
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
    expect(page.locator(".run .laptop svg")).to_have_count(len(violated))
    expect(page.locator(".run pre").first).to_contain_text("is duplicated  [fault]")
    expect(page.locator(".run svg").first.locator(".leader")).to_have_count(2)


def test_merged_shards_have_a_page(page: Page, tmp_path: Path) -> None:
    for shard in (1, 2):
        check = f"check algorithm-p -n 4 --fault duplicate --shard {shard}/2 --format json"
        (tmp_path / f"{shard}.json").write_text(run(check, tmp_path))
    show(page, "merge .", tmp_path)
    expect(page.locator("h1 + *")).to_contain_text("at-most-one-leader is violated at n = 4")
    expect(page.locator(".run svg:visible").first).to_be_visible()


def test_markup_in_a_model_stays_text(page: Page, tmp_path: Path) -> None:
    show(page, "check -n 2", tmp_path, "MARKUP")
    for part in (".run svg", ".run pre"):
        expect(page.locator(part).first).to_contain_text("<b>x</b>")
    expect(page.locator("b, i")).to_have_count(0)


def test_a_phone_shows_both_leaders_of_a_lease(page: Page, tmp_path: Path) -> None:
    page.set_viewport_size({"width": 390, "height": 800})
    show(page, f"check {LEASE} --fault pause --property at-most-one-leader", tmp_path)
    leaders = boxes(page, ".run svg:visible .leader")
    assert len({round(leader.left) for leader in leaders}) == 2
    assert all(leader.right <= 390 for leader in leaders)
    assert_is_legible(page)


def test_every_card_names_its_algorithm(page: Page, tmp_path: Path) -> None:
    show(page, "simulate algorithm-p le-lann -n 4 --trials 5", tmp_path)
    for width, times in ((1280, 1), (390, 3)):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.locator("tbody").first.inner_text().count("le-lann") == times


def test_the_contents_lead_to_the_parts_and_no_two_plots_share_a_title(
    page: Page, tmp_path: Path
) -> None:
    show(page, "reproduce xu-jeavons --trials 10", tmp_path)
    page.locator("nav").get_by_text("Standard deviations").click()
    expect(page.locator("h3", has_text="Standard deviations")).to_be_in_viewport()
    titles = page.locator(".plot > title").all_text_contents()
    assert len(set(titles)) == len(titles) > 1


@pytest.mark.parametrize(
    "command",
    [f"check {LEASE} --fault pause --property at-most-one-leader", f"simulate {FAILOVERS}"],
)
def test_a_saved_drawing_is_legible_on_a_phone_in_light_and_dark(
    page: Page, tmp_path: Path, command: str
) -> None:
    run(f"{command} --plots .", tmp_path)
    page.set_viewport_size({"width": 390, "height": 800})
    shrunk = "<style>body { margin: 0 } svg { max-width: 100%; height: auto }</style>"
    page.set_content(shrunk + min(tmp_path.glob("*.svg")).read_text())
    grounds = set()
    for scheme in SCHEMES:
        page.emulate_media(color_scheme=scheme)
        assert_is_legible(page)
        grounds.add(page.evaluate("getComputedStyle(document.querySelector('.paper')).fill"))
    assert len(grounds) == 2
