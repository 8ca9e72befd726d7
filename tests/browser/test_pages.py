"""Opens the pages of `--html`, on a phone and on a laptop, in light and in dark."""

import json
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from playwright.sync_api import Browser, Page, expect
from product import LEASE, assert_is_legible, assert_labels_are_clear, boxes, open_details, run

BULLY = "bully -n 3 --dead 2 --delay 1..5 --property at-most-one-live-leader"
FAILOVERS = "raft -n 3 --for 1500 --at 700:crash=leader --trials 30 --distribution"
PAUSED_LEASE = f"check {LEASE} --fault pause --property at-most-one-leader"
DRAWINGS = [PAUSED_LEASE, f"simulate {FAILOVERS}"]


@cache
def html(command: str, program: str) -> bytes:
    """A command's page, which is made once for all browsers."""
    with TemporaryDirectory() as folder:
        run(f"{command} --html page.html", Path(folder), program)
        return Path(folder, "page.html").read_bytes()


def show(page: Page, command: str, folder: Path, program: str = "HUSTINGS") -> None:
    (folder / "page.html").write_bytes(html(command, program))
    address, asked = (folder / "page.html").as_uri(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(address)
    assert set(asked) <= {address}


def assert_suits_every_screen(page: Page, dark_page: Page, answer: str) -> None:
    dark_page.goto(page.url)
    for width in (375, 1280):
        grounds = set()
        for screen in (page, dark_page):
            screen.set_viewport_size({"width": width, "height": 667})
            open_details(screen)
            assert_is_legible(screen)
            grounds.add(screen.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(grounds) == 2
        expect(page.locator("h1 + *")).to_contain_text(answer)
        assert_labels_are_clear(page)
        assert all(box.right <= width for box in boxes(page, "td, .plot"))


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
@pytest.mark.in_both_browsers
def test_a_page_is_legible_with_its_verdict_first(
    page: Page, dark_page: Page, tmp_path: Path, command: str, answer: str
) -> None:
    show(page, command, tmp_path)
    assert_suits_every_screen(page, dark_page, answer)


@pytest.mark.in_both_browsers
def test_a_legend_of_eighteen_algorithms_is_legible(
    page: Page, dark_page: Page, tmp_path: Path
) -> None:
    names = [it["algorithm"] for it in json.loads(run("list --format json", tmp_path))["results"]]
    show(page, f"estimate {' '.join(names[:18])} -n 4,8,16,32,64 --trials 4", tmp_path)
    expect(page.locator("svg").first).to_contain_text(names[17])
    assert_suits_every_screen(page, dark_page, names[0])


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
    show(page, f"merge '{tmp_path}'", tmp_path)
    expect(page.locator("h1 + *")).to_contain_text("at-most-one-leader is violated at n = 4")
    expect(page.locator(".run svg:visible").first).to_be_visible()


@pytest.mark.in_both_browsers
def test_markup_in_a_model_stays_text(page: Page, tmp_path: Path) -> None:
    show(page, "check -n 2", tmp_path, "MARKUP")
    for part in (".run svg", ".run pre"):
        expect(page.locator(part).first).to_contain_text("<b>x</b>")
    expect(page.locator("b, i")).to_have_count(0)


@pytest.mark.in_both_browsers
def test_a_phone_shows_both_leaders_of_a_lease(page: Page, tmp_path: Path) -> None:
    page.set_viewport_size({"width": 390, "height": 800})
    show(page, PAUSED_LEASE, tmp_path)
    leaders = boxes(page, ".run svg:visible .leader")
    assert len({round(leader.left) for leader in leaders}) == 2
    assert all(leader.right <= 390 for leader in leaders)
    assert_is_legible(page)


@pytest.mark.in_both_browsers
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
    [
        "check chang-roberts -n 2,14 --timeout 0.2",
        "simulate algorithm-p -n 100 --trials 1e8 --timeout 0.2",
        "exact algorithm-p -n 2,11 --timeout 0.5",
    ],
)
def test_a_page_that_a_timeout_cut_short_does_not_open_green(
    page: Page, tmp_path: Path, command: str
) -> None:
    show(page, command, tmp_path)
    expect(page.locator(".verdict").first).to_have_class("verdict inconclusive")


def test_a_counterexample_names_its_leaders_its_fault_and_its_service(
    page: Page, tmp_path: Path
) -> None:
    show(page, PAUSED_LEASE, tmp_path)
    for words in ("nodes 1 and 2 both lead, after node 1 pauses", "Node 0 is a service"):
        expect(page.locator("p.bold")).to_contain_text(words)
    expect(page.locator(".run svg:visible").get_by_text("service", exact=True)).to_have_count(2)


def test_a_sweep_sorts_its_values_and_draws_its_counterexample(page: Page, tmp_path: Path) -> None:
    show(page, f"check {BULLY} --sweep timeout=20,9,11,10", tmp_path)
    expect(page.locator(".verdict").first).to_contain_text("holds for timeout = 11 to 20")
    expect(page.locator("td[data-name=timeout]")).to_have_text(["9", "10", "11", "20"])
    expect(page.locator(".run svg:visible .leader")).to_have_count(2)


def test_fourteen_distributions_differ_and_mark_their_percentiles(
    page: Page, tmp_path: Path
) -> None:
    rings = "chang-roberts algorithm-p algorithm-d franklin le-lann peterson hirschberg-sinclair"
    show(page, f"simulate {rings} -n 8,16 --trials 50", tmp_path)
    time, messages, _ = page.locator(".plot").all()
    expect(time).to_contain_text("chang-roberts, n = 8; also algorithm-p, n = 8")
    pens = messages.locator("polyline").evaluate_all(
        """curves => curves.map(curve => getComputedStyle(curve))
            .map(style => style.stroke + style.strokeDasharray)"""
    )
    assert len(set(pens)) == 14
    assert {"p50", "p99"} <= set(messages.locator("text").all_text_contents())


def test_a_survey_calls_no_cost_undecided_for_want_of_runs(page: Page, tmp_path: Path) -> None:
    show(page, "survey algorithm-d", tmp_path)
    expect(page.locator("th", has_text="bits")).to_have_count(1)
    expect(page.locator("body")).not_to_contain_text("undecided")


@pytest.mark.parametrize("command", DRAWINGS)
@pytest.mark.in_both_browsers
def test_a_saved_drawing_is_legible_on_a_phone_in_light_and_dark(
    page: Page, dark_page: Page, tmp_path: Path, command: str
) -> None:
    run(f"{command} --plots .", tmp_path)
    shrunk = "<style>body { margin: 0 } svg { max-width: 100%; height: auto }</style>"
    grounds = set()
    for screen in (page, dark_page):
        screen.set_viewport_size({"width": 390, "height": 800})
        screen.set_content(shrunk + min(tmp_path.glob("*.svg")).read_text())
        assert_is_legible(screen)
        grounds.add(screen.evaluate("getComputedStyle(document.querySelector('.paper')).fill"))
    assert len(grounds) == 2


@pytest.mark.parametrize("command", DRAWINGS)
def test_a_phone_that_opens_a_saved_drawing_does_not_shrink_it(
    chromium: Browser, tmp_path: Path, command: str
) -> None:
    """Only Chromium can be told to lay a page out as a phone does."""
    run(f"{command} --plots .", tmp_path)
    with chromium.new_page(viewport={"width": 390, "height": 800}, is_mobile=True) as phone:
        phone.goto(min(tmp_path.glob("*.svg")).as_uri())
        assert phone.evaluate("visualViewport.scale") > 0.85
