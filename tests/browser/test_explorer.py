"""Opens the link that `explore` prints."""

import json
import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Locator, Page, expect
from product import LEASE, SAMPLES, assert_is_legible, boxes, explore, saved_trace

TWO_LEADERS = "algorithm-p -n 2 --fault duplicate"
ENDLESS = "bully -n 3 --schedule any"


def path(page: Page) -> Locator:
    return page.locator(".path-list a")


def moves(page: Page) -> Locator:
    return page.locator("nav > ul").last.locator("a")


def notices(page: Page) -> Locator:
    return page.get_by_role("status")


def standing(page: Page, heading: str, name: str) -> Locator:
    return page.locator(f"h3:text-is('{heading}') + ul li").filter(has_text=name)


def says(page: Page, words: str) -> None:
    expect(notices(page)).to_contain_text(words, use_inner_text=True)


def walk(page: Page, steps: int) -> None:
    for taken in range(1, steps + 1):
        expect(path(page)).to_have_count(taken)
        moves(page).first.click()
    expect(path(page)).to_have_count(steps + 1)


@pytest.mark.parametrize(
    "arguments",
    [
        TWO_LEADERS,
        f"--trace '{SAMPLES}/trace-duplicate.json'",
        "beep-ring -n 2 --fault missed-beep",
        f"--trace '{SAMPLES}/trace-beeps.json'",
    ],
)
def test_the_link_opens_on_two_leaders_and_steps_back_and_forth(page: Page, arguments: str) -> None:
    with explore(arguments) as server:
        page.goto(server.link)
        state, leaders = page.locator(".main-flex-right"), page.locator("svg .leader")
        expect(leaders).to_have_count(2)
        expect(state).to_contain_text("VIOLATES at-most-one-leader")
        expect(path(page).filter(has_text="FAULT")).to_have_count(1)
        last = path(page).last.inner_text()

        path(page).nth(path(page).count() - 2).click()
        expect(state).not_to_contain_text("VIOLATES at-most-one-leader")
        expect(leaders).not_to_have_count(2)

        moves(page).get_by_text(last, exact=True).click()
        expect(leaders).to_have_count(2)
        page.keyboard.press("ArrowUp")
        expect(leaders).not_to_have_count(2)


@pytest.mark.in_both_browsers
def test_each_state_is_judged_for_itself(page: Page) -> None:
    with explore(TWO_LEADERS) as server:
        page.goto(server.link)
        page.get_by_label("Current state?").check()
        page.get_by_label("Per-state?").check()
        here = standing(page, "Current state", "at-most-one-leader")
        expect(here).to_contain_text("Violated here")
        expect(standing(page, "Current state", "one-leader-at-end")).not_to_contain_text("Holds")
        assert [it[0] for it in path(page).all_inner_texts()] == list("✓" * 6 + "⚠")

        # No search has recorded the states after the first bad one.
        moves(page).first.click()
        expect(path(page)).to_have_count(8)
        expect(here).to_contain_text("Violated here")
        path(page).nth(5).click()
        expect(here).to_contain_text("Holds here")
        expect(moves(page).filter(has_text="becomes leader")).to_contain_text("⚠")


def test_a_lasso_shows_its_loop_and_its_verdict(page: Page, tmp_path: Path) -> None:
    trace = saved_trace("peterson-improved -n 2 --fault duplicate --property terminates", tmp_path)
    stem = json.loads(trace.read_text())["stem"]
    with explore(f"--trace '{trace}'") as server:
        page.goto(server.link)
        says(page, "can repeat for ever")
        [loop] = boxes(page, "[data-mark='repeats for ever']")
        numbers = [it for it in boxes(page, "svg text") if it.text.isdigit() and loop.holds(it)]
        assert [int(it.text) for it in numbers] == list(range(stem + 1, path(page).count()))
        expect(path(page).nth(stem + 1)).to_contain_text("the loop starts")
        expect(path(page).last).to_contain_text("the loop ends")

        page.get_by_label("Per-state?").check()
        steps = path(page).count()
        lap = page.url.split("#/steps/")[1].split("/")[stem + 1 :]
        page.goto("/".join([page.url, *lap]))
        expect(path(page)).to_have_count(steps + len(lap))
        says(page, "can repeat for ever")
        assert {words[0] for words in path(page).all_inner_texts()[stem:]} == {"⚠"}

        path(page).nth(1).click()
        expect(page.locator("[data-mark='repeats for ever']")).to_have_count(0)


def test_the_page_opens_while_a_long_search_goes_on(page: Page) -> None:
    with explore("chang-roberts -n 16 --fault reorder --property terminates") as server:
        assert "states" not in server.printed
        page.goto(server.link)
        expect(standing(page, "In all runs", "terminates")).to_contain_text("Searching")
        walk(page, 2)


def test_a_search_that_met_its_bound_can_be_run_to_completion(page: Page) -> None:
    with explore("le-lann -n 9 --property at-most-one-leader") as server:
        page.goto(server.link)
        verdict = standing(page, "In all runs", "at-most-one-leader")
        expect(verdict).to_contain_text("Inconclusive")
        page.get_by_role("button", name="Run to completion").click()
        expect(verdict).to_contain_text("Holds", timeout=120_000)
        expect(page.get_by_role("button")).to_have_count(0)


def test_a_search_can_be_stopped_and_keeps_its_counterexamples(page: Page) -> None:
    with explore(ENDLESS) as server:
        page.goto(server.link)
        found = standing(page, "In all runs", "at-most-one-live-leader")
        expect(found).to_contain_text("Counterexample found")
        link = found.locator("a").get_attribute("href")
        # The first search may meet its bound at any moment, and its button would then be gone.
        assert page.request.delete(f"{server.link.split('/?')[0]}/.search").ok
        for button, progress in [("Run to completion", "searching"), ("Stop", "stopped")] * 2:
            page.get_by_role("button", name=button).click()
            expect(page.locator("nav li").filter(has_text="Progress")).to_contain_text(progress)
            expect(found).to_contain_text("Counterexample found")
            assert found.locator("a").get_attribute("href") == link
        found.locator("a").click()
        says(page, "VIOLATES")


@pytest.mark.in_both_browsers
def test_a_link_to_a_late_counterexample_outlives_a_restart(page: Page, tmp_path: Path) -> None:
    gate = tmp_path / "gate"
    slow, environment = "<i>vain</i> -n 2", {"GATE": str(gate)}
    with explore(slow, program="MARKUP", environment=environment) as first:
        page.goto(first.link)
        expect(standing(page, "In all runs", "at-most-one-leader")).to_contain_text("Searching")
        gate.touch()
        standing(page, "In all runs", "at-most-one-leader").locator("a").click()
        says(page, "VIOLATES at-most-one-leader")
        copied = page.url
    says(page, "The server has stopped")
    gate.unlink()
    with explore(slow, urlsplit(copied).port or 0, "MARKUP", environment=environment):
        says(page, "has not found yet")
        page.reload()
        says(page, "has not found yet")
        gate.touch()
        says(page, "VIOLATES at-most-one-leader")
        expect(notices(page)).not_to_contain_text(re.compile("model|found"), use_inner_text=True)
        assert page.url == copied


@pytest.mark.in_both_browsers
def test_choices_are_counted_and_shown_from_the_first(page: Page) -> None:
    with explore("chang-roberts -n 24 --max-depth 1") as server:
        page.goto(server.at("0"))
        expect(page.get_by_role("heading", name="Next Action Choices (24)")).to_be_visible()
        for _ in range(2):
            taken = path(page).count()
            node = re.findall(r"node \d+", moves(page).last.inner_text())[0]
            moves(page).last.click()
            expect(path(page)).to_have_count(taken + 1)
            assert page.locator("nav > ul").last.evaluate("list => list.scrollTop") == 0
            [frame] = boxes(page, ".hscroll")
            lane = next(box for box in boxes(page, "svg text") if box.text == node)
            assert frame.left <= lane.left and lane.right <= frame.right
        assert page.locator(".hscroll").evaluate("frame => frame.scrollLeft") > 0


def test_a_move_past_the_bound_is_marked_and_its_parameter_named(page: Page) -> None:
    with explore("raft -n 2 --param terms=1 --unreliable") as server:
        page.goto(server.at("0"))
        marked = moves(page).filter(has_text="goes past term 1, the model's bound")
        expect(path(page)).to_have_count(1)
        expect(marked).to_have_count(0)
        walk(page, 1)
        marked.first.click()
        says(page, "Raise --param terms=1")


def test_the_timer_of_a_paused_node_falls_overdue(page: Page) -> None:
    with explore(f"{LEASE} --fault pause --property at-most-one-leader") as server:
        page.goto(server.link)
        standing(page, "In all runs", "at-most-one-leader").locator("a").click()
        says(page, "VIOLATES")
        state = page.locator(".main-flex-right > div:last-child")
        expect(state).to_contain_text("is overdue")
        expect(state).to_contain_text(re.compile(r"is due .*\d ms"))
        expect(state).not_to_contain_text("pip")
        expect(state).to_contain_text("node 0 is a service")
        nodes = state.inner_text().split("\nnode ")[1:]
        assert [node.count("Retry") for node in nodes] == [0, 1, 1]


def test_a_message_in_flight_is_listed_once_with_its_sender_and_its_time(page: Page) -> None:
    with explore(LEASE) as server:
        page.goto(server.at("0"))
        state = page.locator(".main-flex-right > div:last-child")
        expect(state).to_contain_text("from node 1: Get is due at 1 ms")
        assert state.inner_text().count("Get") == 2


@pytest.mark.in_both_browsers
def test_the_numbers_of_the_steps_stay_in_sight_if_the_last_lane_is(page: Page) -> None:
    with explore(f"--trace '{SAMPLES}/trace-duplicate.json'") as server:
        page.set_viewport_size({"width": 340, "height": 800})
        page.goto(server.link)
        says(page, "VIOLATES")
        frame = page.locator(".hscroll")
        assert frame.evaluate("frame => frame.scrollWidth > frame.clientWidth")
        assert frame.evaluate("frame => frame.scrollLeft") == 0


def test_thousands_of_moves_are_listed_by_degrees(page: Page) -> None:
    with explore("beep-fixed -n 8 --fault missed-beep") as server:
        page.goto(server.at("0"))
        expect(moves(page)).to_have_count(100)
        page.get_by_text("List more").click()
        expect(moves(page)).to_have_count(1000)


def test_a_reload_asks_for_one_run_and_keeps_small_odds(page: Page) -> None:
    with explore("beep-feedback -n 6 --param p0=1e-9") as server:
        page.goto(server.at("0"))
        expect(page.locator(".main-flex-right")).to_contain_text("probability 1.000e-9")
        expect(page.locator("nav li").first).to_contain_text(re.compile(r"p0=.*n = 6"))
        walk(page, 30)
        asked: list[str] = []
        page.on("request", lambda request: asked.append(urlsplit(request.url).path))
        page.reload()
        expect(path(page)).to_have_count(31)
        assert [it for it in asked if it.startswith(("/.view", "/.states"))] == [
            "/.view" + "/0" * 31
        ]


def test_a_correct_model_is_said_to_hold_and_its_run_to_end(page: Page) -> None:
    with explore("chang-roberts --ids 2,1") as server:
        page.goto(server.link)
        expect(standing(page, "In all runs", "terminates")).to_contain_text("Holds")
        expect(page.locator("nav")).not_to_contain_text("Searching")
        walk(page, 5)
        says(page, "The run has ended")
        expect(page.locator("svg .leader")).to_have_count(1)
        expect(page.locator("body")).not_to_contain_text("VIOLATES")


def test_a_long_wait_offers_its_first_pip_and_its_last(page: Page) -> None:
    with explore("raft -n 3 --delay 1..5 --max-depth 1") as server:
        page.goto(server.link)
        expect(moves(page)).to_have_text(
            [re.compile(f"at {pip} ms, node {node} ") for pip in (150, 299) for node in range(3)]
        )


def test_a_property_of_whole_runs_is_never_said_to_hold_in_a_state(page: Page) -> None:
    with explore("chang-roberts --ids 2,1 --fault loss --property stable-leader") as server:
        page.goto(server.link)
        page.get_by_label("Current state?").check()
        here = standing(page, "Current state", "stable-leader")
        expect(here).to_contain_text("Violated by this run")
        path(page).first.click()
        expect(here).to_contain_text("Judged on whole runs")


def test_each_counterexample_has_a_link(page: Page) -> None:
    with explore("peterson-improved -n 2 --fault duplicate") as server:
        page.goto(server.at("0"))
        says(page, "The search has found a run")
        standing(page, "In all runs", "terminates").locator("a").click()
        says(page, "terminates is violated")


def test_a_stopped_server_and_a_link_of_another_model_are_told_apart(page: Page) -> None:
    with explore(TWO_LEADERS) as first:
        page.goto(first.link)
        says(page, "VIOLATES")
        copied = page.url
    says(page, "The server has stopped")
    with explore("chang-roberts --ids 2,1", port=urlsplit(copied).port or 0):
        says(page, "another model")
        expect(notices(page)).not_to_contain_text("stopped", use_inner_text=True)
        own = page.url.split("#")[0]
        for link in (copied, first.link, first.at("0"), f"{own}#/steps/7/0", f"{own}#/steps/0/x"):
            page.goto("about:blank")
            page.goto(link)
            says(page, "another model")


def test_terminal_path_and_diagram_number_the_steps_alike(page: Page) -> None:
    with explore(f"{TWO_LEADERS} --property at-most-one-leader") as server:
        page.goto(server.link)
        says(page, "After step 6")
        first = page.locator(".path-list").evaluate("it => it.start")
        listed = dict(enumerate(path(page).all_inner_texts(), first))
        told = re.findall(r"^ +(\d+)  (.*?)(?:  \[.*)?$", server.printed, re.MULTILINE)
        assert len(told) == 6
        assert all(listed[int(number)].endswith(words) for number, words in told)
        expect(page.locator("svg .fault text").filter(has_text=re.compile(r"^\d+$"))).to_have_text(
            [str(number) for number, words in listed.items() if "FAULT" in words]
        )


@pytest.mark.parametrize("width", [375, 1280])
@pytest.mark.in_both_browsers
def test_the_page_is_legible_with_its_verdict_first(page: Page, width: int) -> None:
    page.set_viewport_size({"width": width, "height": 667})
    with explore(TWO_LEADERS) as server:
        page.goto(server.link)
        expect(notices(page).get_by_text("VIOLATES")).to_be_in_viewport()
        assert_is_legible(page)


def test_the_routes_of_stateright_still_answer(page: Page) -> None:
    with explore(TWO_LEADERS) as server:
        root = server.link.split("/?")[0]
        *steps, last = server.link.split("#/steps/")[1].split("/")[1:]
        before = "/".join(["/0", *steps])
        state = page.request.get(f"{root}/.states{before}").json()[int(last)]
        assert "VIOLATES" in state["state"] and "<svg" in state["svg"]
        assert "becomes leader" in state["action"]
        assert page.request.post(f"{root}/.runtocompletion").ok
        assert page.request.get(f"{root}/.status").json()["state_count"] > 0
        assert page.request.get(f"{root}/.states/0/99").status == 404


@pytest.mark.in_both_browsers
def test_markup_in_a_model_stays_text_and_a_local_ui_folder_is_not_served(
    page: Page, tmp_path: Path
) -> None:
    (tmp_path / "ui").mkdir()
    (tmp_path / "ui/index.htm").write_text("not the explorer")
    with explore("<i>vain</i> -n 2", program="MARKUP", folder=tmp_path) as server:
        page.goto(server.link)
        expect(page.locator("svg .leader")).to_have_count(2)
        for part in ("svg", ".path-list", ".main-flex-right > div:last-child"):
            expect(page.locator(part)).to_contain_text("<b>x</b>")
        expect(page.locator("svg")).to_contain_text("<i>vain</i>")
        expect(page.locator(".main-flex-right, .path-list").locator("b, i")).to_have_count(0)
        expect(page.locator("i")).to_have_count(0)
