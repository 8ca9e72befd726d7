"""Measures the diagrams of `replay --svg`, `check --html` and the explorer."""

import json
from pathlib import Path
from typing import Any

import pytest
from playwright.sync_api import Page, expect
from product import LEASE, SAMPLES, assert_labels_are_clear, boxes, explore, run, saved_trace


def assert_key_is_whole(page: Page) -> None:
    for drawing in page.locator("svg").all():
        marks = drawing.locator("[data-mark]").evaluate_all("all => all.map(it => it.dataset.mark)")
        assert marks
        assert set(marks) <= set(drawing.locator("text").all_text_contents())


def draw(page: Page, trace: Path) -> list[dict[str, Any]]:
    """Shows a trace's diagram, which must have clear labels and a key, and returns its steps."""
    printed = run(f"replay '{trace}' --svg /dev/stdout", trace.parent)
    page.set_content(printed[printed.index("<svg") :])
    assert_labels_are_clear(page)
    assert_key_is_whole(page)
    return list(json.loads(trace.read_text())["run"]["steps"])


@pytest.mark.parametrize("trace", sorted(SAMPLES.glob("trace-*.json")), ids=lambda it: it.stem)
def test_every_sample_is_drawn_with_a_row_for_each_step(page: Page, trace: Path) -> None:
    numbers = [str(number) for number, _ in enumerate(draw(page, trace), 1)]
    assert set(numbers) <= set(page.locator("svg text").all_text_contents())


@pytest.mark.parametrize(
    "check",
    [
        "algorithm-p algorithm-d franklin peterson-improved -n 1..3 --fault duplicate,loss",
        "hirschberg-sinclair le-lann peterson -n 3 --fault reorder,crash --max-states 20000",
        "beep-fixed beep-ring -n 3 --fault missed-beep,phantom-beep,crash --max-states 20000",
    ],
)
def test_no_counterexample_has_labels_that_meet(page: Page, tmp_path: Path, check: str) -> None:
    run(f"check {check} --html page.html", tmp_path)
    page.goto((tmp_path / "page.html").as_uri())
    assert page.locator("svg").count() > 1
    assert_labels_are_clear(page)
    assert_key_is_whole(page)


@pytest.mark.parametrize("ids", ["1", "2,1", "4,3,2,1"])
def test_every_arrow_of_a_one_way_ring_points_right(page: Page, ids: str) -> None:
    with explore(f"chang-roberts --ids {ids}") as server:
        page.goto(server.at("0/" * 30))
        expect(page.locator("[data-mark='round the ring']").first).to_be_visible()
        rightward = page.locator("[data-mark] .head").evaluate_all(
            "all => all.map(it => it.getCTM().a > 0)"
        )
        assert len(rightward) == page.locator(".path-list a").count() - 1
        assert all(rightward)


@pytest.mark.in_both_browsers
def test_two_hundred_steps_on_seven_nodes_stay_readable(page: Page) -> None:
    with explore("itai-rodeh -n 7 --param rounds=4") as server:
        page.goto(server.at("0" + "/0" * 200))
        expect(page.locator(".path-list a")).to_have_count(201)
        assert_labels_are_clear(page)
        labels, [frame] = boxes(page, "svg text"), boxes(page, ".hscroll")
        assert min(it.bottom - it.top for it in labels) >= 11
        assert {"200", "node 0", "node 6"} <= {it.text for it in labels if frame.holds(it)}


def rows(page: Page, mark: str) -> list[int]:
    """The steps that lie strictly within the first mark of a kind."""
    box = boxes(page, f"[data-mark='{mark}']")[0]
    numbers = [it for it in boxes(page, "svg text") if it.text.isdigit() and it.left < 40]
    return [int(it.text) for it in numbers if box.top < it.top and it.bottom < box.bottom]


@pytest.mark.parametrize(
    ("check", "mark", "actions"),
    [
        ("chang-roberts -n 3 --fault partition", "cut off", ("partition", "heal")),
        ("chang-roberts -n 2 --fault restart", "down", ("down", "back")),
        (f"{LEASE} --fault pause", "paused", ("pause", "resume")),
    ],
)
@pytest.mark.in_both_browsers
def test_a_fault_is_drawn_for_as_long_as_it_lasts(
    page: Page, tmp_path: Path, check: str, mark: str, actions: tuple[str, str]
) -> None:
    steps = draw(page, saved_trace(check, tmp_path))
    taken = [step["action"] for step in steps] + [actions[1]]
    first, last = (taken.index(action) + 1 for action in actions)
    assert rows(page, mark) == list(range(first + 1, last)) != []


def test_a_timed_run_shows_its_pips_its_timers_and_its_roles(page: Page, tmp_path: Path) -> None:
    steps = draw(page, saved_trace(f"{LEASE} --fault pause", tmp_path))
    times = [it for it in page.locator("svg text").all_text_contents() if it.startswith("t=")]
    assert times == [f"t={pip}" for pip in sorted({step["at"] for step in steps})]
    timers = [step for step in steps if step["action"] == "timeout"]
    expect(page.locator("[data-mark='timer fires']")).to_have_count(len(timers))
    elected = next(n for n, it in enumerate(steps, 1) if "'leader'" in str(it.get("roles")))
    assert timers and rows(page, "leader")[0] == elected + 1
