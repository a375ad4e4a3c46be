"""Drags, taps and keys, as quick and rough as hands are."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from gbdt_core.tables.example_tables import EXAMPLES
from scripts import driver
from scripts.driver import along, centre, drag, go_to, settle
from scripts.relay import relayed
from tests.browser.conftest import cells, grid_with, handle, main, type_cell


def sweep(page, label, *shares):
    slider = driver.slider(page, label)
    drag(page, [along(slider, share) for share in shares])


def overflow(page):
    return main(page).evaluate("main => main.scrollHeight - main.clientHeight")


def lit(page):
    return page.locator(".lit").evaluate_all("all => all.map(each => each.thing.tags[0])")


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_first_screen_fits_a_small_laptop(server, visitor, example):
    page = visitor(f"{server.url}/?example={example}", 1280, height=720)
    expect(handle(page, "Node 1")).to_be_visible()
    assert overflow(page) == 0


def test_the_first_screen_still_fits_under_an_uploads_notices(server, visitor, tmp_path):
    rows = "".join(f"0{row % 9 + 1}/02/2020;{row},5;{row % 7 or ''}\n" for row in range(60))
    (path := tmp_path / "messy.csv").write_text(f"Report\nday;price;y\n{rows}1;2\nTotal;;99\n")
    page = visitor(server.url, 1280, height=720)
    driver.upload(page, path)
    expect(page.get_by_text("Correct how")).to_be_visible()
    assert page.get_by_test_id("stAlert").get_by_role("listitem").count() > 2
    assert overflow(page) == 0


def test_each_step_of_the_walkthrough_fits_a_small_laptop(server, visitor):
    page = visitor(f"{server.url}/walkthrough?example=cars&depth=2", 1280, height=720)
    for _ in range(7):
        assert overflow(page) == 0
        page.keyboard.press("ArrowRight")
        settle(page)
    assert "tree=2" in page.url


@pytest.mark.parametrize(("path", "text"), [("", "f_1000"), ("walkthrough", "(0 to 1,000)")])
def test_a_page_follows_a_slider_that_is_still_held(server, visitor, path, text):
    page = visitor(f"{server.url}/{path}")
    sweep(page, "Trees", *np.linspace(0.1, 1, 12))
    expect(main(page)).to_contain_text(text)
    page.mouse.up()
    page.wait_for_url(re.compile("trees=1000"))


def test_the_last_value_wins_on_a_slow_connection(server, visitor):
    with relayed(server.url, 0.2) as relay:
        page = visitor("about:blank", is_app=False)
        sent = []
        page.on("websocket", lambda socket: socket.on("framesent", lambda each: sent.append(each)))
        page.goto(relay.url)
        expect(grid_with(page, "f_5")).to_be_visible()
        settle(page, 1500)
        n_before, slider = len(sent), driver.slider(page, "Learning rate")
        sweep(page, "Learning rate", *np.linspace(0.1, 1, 40), *np.linspace(1, 29 / 99, 20))
        page.mouse.up()
        for _ in range(30):  # Late answers must not move it back.
            assert slider.get_attribute("aria-valuenow") == "0.3"
            page.wait_for_timeout(40)
        expect(grid_with(page, "f_5")).to_contain_text("1.6955")
        assert page.url.endswith("rate=0.3") and len(sent) - n_before < 20
        page.close()


def test_quick_clicks_are_all_counted(server, visitor):
    page = visitor(f"{server.url}/trees?example=cars&tree=55")
    page.get_by_role("button", name="Tree: more").click(click_count=8, delay=15)
    expect(main(page)).to_contain_text("Tree 63, node 1")
    expect(page.get_by_role("spinbutton", name="Tree", exact=True)).to_have_value("63")
    go_to(page, "Walkthrough")
    page.get_by_role("spinbutton", name="Round").fill("1")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Next").click(click_count=8, delay=15)
    expect(main(page)).to_contain_text("The tree: one value for each leaf")  # After 7 splits.


def test_the_selection_outlives_fewer_trees_and_any_count_can_be_typed(server, visitor):
    page = visitor(f"{server.url}/trees?example=cars&tree=60&node=3")
    for count, shown in (("23", 23), ("77", 60)):
        page.get_by_role("spinbutton", name="Tree count").fill(count)
        page.keyboard.press("Enter")
        expect(main(page)).to_contain_text(f"Tree {shown}, node 3")
        expect(driver.slider(page, "Trees")).to_have_attribute("aria-valuenow", count)


def test_the_same_click_works_twice(server, visitor):
    page = visitor(f"{server.url}/walkthrough")
    for _ in range(2):
        grid_with(page, "f_0").locator("tbody tr").nth(2).click()
        expect(main(page)).to_contain_text("Following row 3.")
        page.get_by_role("button", name="Stop following").click()
        expect(main(page)).not_to_contain_text("Following")


def test_a_phone_shows_sliders_and_picture_together_and_one_tap_is_enough(server, visitor):
    page = visitor(f"{server.url}/?example=wave", 390, height=700, has_touch=True, is_mobile=True)
    expect(driver.slider(page, "Depth")).to_be_in_viewport(ratio=1)
    expect(page.locator(".fit .chart")).to_be_in_viewport(ratio=0.99)
    handle(page, "Node 3").tap(position={"x": 4, "y": 10})
    expect(main(page)).to_contain_text("Split losses at node 3")
    expect(driver.slider(page, "Depth")).to_be_in_viewport()


def test_a_finger_drags_a_point(server, visitor):
    page = visitor(server.url, 390, height=700, has_touch=True, is_mobile=True)
    (x, y), touch = centre(handle(page, "row 4")), page.context.new_cdp_session(page)
    for kind, step in [("Start", 0), *(("Move", each) for each in range(10, 61, 10)), ("End", 0)]:
        points = [] if kind == "End" else [{"x": x, "y": y + step}]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    expect(cells(page, 4).last).to_have_value(re.compile(r"^1\.[2-6]"))


def test_a_dragged_point_is_one_edit_and_the_model_follows_it(server, visitor):
    page = visitor(server.url)
    (x, y), (_, low) = centre(handle(page, "row 4")), centre(handle(page, "row 1"))
    drag(page, [(x, each) for each in np.linspace(y, low, 15)], 40)
    expect(cells(page, 4).last).to_have_value("1.1")
    expect(grid_with(page, "f_0")).to_contain_text("1.3000")
    page.mouse.up()
    settle(page)
    expect(main(page)).to_contain_text("from 0.03262 to")  # Since before the drag.
    (undo := page.get_by_role("button", name="Undo")).click()
    expect(grid_with(page, "f_0")).to_contain_text("1.4750")
    expect(undo).to_be_disabled()


def test_points_come_and_go_and_move_by_keys(server, visitor):
    page = visitor(server.url)
    (x, y), (right, _) = centre(handle(page, "row 2")), centre(handle(page, "row 3"))
    page.mouse.dblclick((x + right) / 2, y)
    expect(cells(page, 5).nth(1)).to_have_value("14")
    expect(cells(page, 5).last).to_have_value(re.compile(r"^1\.(3|29)"))
    handle(page, "row 5").focus()
    page.keyboard.press("ArrowUp")
    expect(cells(page, 5).last).to_have_value(re.compile(r"^1\.3[1-4]"))
    page.keyboard.press("Delete")
    expect(handle(page, "row")).to_have_count(4)
    expect(grid_with(page, "f_0")).to_contain_text("1.4750")


def test_the_threshold_can_be_dragged_and_says_why_it_loses(server, visitor):
    page = visitor(server.url)
    threshold = page.get_by_role("slider", name="Threshold")
    (x, y), (age_7, _) = centre(threshold), centre(handle(page, "row 2"))
    drag(page, [(each, y) for each in np.linspace(x, age_7, 8)])
    expect(page.locator(".fit .plot")).to_contain_text(re.compile("-0.375.*0.125"))
    expect(page.locator(".splits .note").last).to_contain_text(
        re.compile("age < 7.*0.14.*0.115 more")
    )
    page.mouse.up()
    for _ in range(2):
        threshold.press("ArrowRight")
    expect(threshold).to_have_attribute("aria-valuetext", "age < 30")


def test_pointing_lights_the_same_thing_elsewhere(server, visitor):
    page = visitor(server.url)
    handle(page, "Leaf 2").hover()
    assert sorted(set(lit(page))) == ["node 2", "row 1", "row 2", "under 1"]
    page.locator(".rows tbody tr").nth(3).hover()
    assert lit(page).count("row 4") == 2 and "node 3" in lit(page)
    page.locator(".splits tbody tr").nth(1).hover()
    assert lit(page).count("candidate 0 1") == 2


def test_play_drives_every_panel_and_goes_on_after_a_pause(server, visitor):
    page = visitor(f"{server.url}/?example=wave&trees=30")
    rounds = driver.slider(page, "Round")
    page.get_by_role("button", name="Play").click()
    expect(main(page)).to_contain_text(re.compile(r"Round [5-9] of"))
    page.get_by_role("button", name="Pause").click()
    settle(page, 700)
    at = int(rounds.get_attribute("aria-valuenow"))
    for text in (f"Round {at} of 30", f"Tree {at}, fitted to res_{at}", f"f_{at}: lowered"):
        expect(main(page)).to_contain_text(text)
    page.get_by_role("button", name="Play").click()
    assert int(rounds.get_attribute("aria-valuenow")) > at
    page.wait_for_url(re.compile("tree=30"))
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_a_table_that_cannot_train_stays_to_be_mended(server, visitor):
    page = visitor(server.url)
    for row in range(1, 5):
        type_cell(page, row, "")
    expect(page.get_by_test_id("stAlert").first).to_be_visible()
    type_cell(page, 1, "2")
    expect(main(page)).to_contain_text("f_5")
    expect(handle(page, "row 1")).to_be_attached()


def test_following_a_row_turns_the_table_to_it(server, visitor):
    page = visitor(f"{server.url}/?example=cars")
    page.get_by_role("spinbutton", name="Follow row").fill("215")
    page.keyboard.press("Enter")
    expect(page.locator(".rows tr[aria-current] td").first).to_have_text("215")
    expect(page.locator(".rows tr[aria-current] td").first).to_be_in_viewport()


def test_no_dot_of_the_previous_table_stays_in_the_picture(server, visitor):
    page, dots = visitor(f"{server.url}/?example=wave"), ".fit path[data-index]"
    driver.choose(page, "Example", "Example: cars")
    fresh = visitor(f"{server.url}/?example=cars")
    expect(page.locator(dots)).to_have_count(fresh.locator(dots).count())


def test_a_slider_reruns_only_the_stage_and_draws_what_a_reload_does(server, visitor):
    page, answers = visitor("about:blank", is_app=False), []
    page.on(
        "websocket", lambda socket: socket.on("framereceived", lambda each: answers.append(each))
    )
    page.goto(f"{server.url}/?example=wave")
    settle(page, 1000)
    assert any(b"Use Classic" in each for each in answers)  # The sidebar.
    answers.clear()
    driver.slider(page, "Learning rate").press("ArrowRight")
    page.wait_for_url(re.compile("rate=0.21"))
    settle(page)
    assert not any(b"Use Classic" in each for each in answers)
    fit = ".fit path[data-index]"
    read = "all => all.map(each => each.getAttribute('d'))"
    assert page.locator(fit).evaluate_all(read) == visitor(page.url).locator(fit).evaluate_all(read)


def test_the_sidebar_keeps_up_with_reruns_of_the_stage(server, visitor):
    page = visitor(server.url)
    trees, count = driver.slider(page, "Trees"), page.get_by_role("spinbutton", name="Tree count")
    trees.press("ArrowRight")
    expect(main(page)).to_contain_text("Round 1 of 6")
    count.fill("")
    count.press("Enter")
    expect(count).to_have_value("6")
    count.fill("23")
    count.press("Enter")
    expect(trees).to_have_attribute("aria-valuenow", "23")
    driver.slider(page, "Learning rate").press("ArrowRight")
    page.get_by_role("button", name="own defaults").click()
    expect(driver.slider(page, "Learning rate")).to_have_attribute("aria-valuenow", "0.1")


def test_a_shap_dot_can_be_clicked_and_a_chart_catches_up_when_scrolled_to(server, visitor):
    page = visitor(f"{server.url}/features?example=cars", height=900)
    below = page.get_by_role("group", name="SHAP values of this feature")
    dot = page.get_by_role("group", name="SHAP values", exact=True).locator("path[data-index]").last
    x, y = dot.evaluate("""path => {
      const { x, y } = path.getPointAtLength(0).matrixTransform(path.getScreenCTM());
      return [x, y];
    }""")
    page.mouse.move(x, y)
    expect(page.locator(".hovertext")).to_contain_text("row")
    page.mouse.click(x, y)
    expect(main(page)).to_contain_text("Following row")
    settle(page)
    expect(below).not_to_be_in_viewport()
    below.scroll_into_view_if_needed()
    expect(below.locator(".scatterlayer .trace")).to_have_count(2)  # With the followed row's ring.
