"""Two languages at once, printing, and copying on plain http."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from gbdt_core.practice import practice_tables
from gbdt_core.sharing import reports
from gbdt_core.wording.messages import in_language
from scripts import driver
from scripts.driver import go_to, settle
from tests.browser.conftest import downloaded, grid_with, main, shared_link
from tests.conftest import train

A4_PIXELS = 680  # 210 mm less the margins.


def test_each_visitor_has_their_own_language(server, visitor):
    chinese, english = visitor(server.url, locale="zh-CN"), visitor(f"{server.url}/?example=rents")
    for page in (chinese, english):
        page.get_by_role("slider").first.press("ArrowRight")
    expect(grid_with(chinese, "f_6")).to_contain_text("身高")
    expect(main(chinese)).to_contain_text("增加了 1 棵树")
    expect(main(english)).to_contain_text("1 tree added")
    expect(main(visitor(shared_link(english, "Trees"), locale="zh-CN"))).to_contain_text(
        "第 1 棵树"
    )
    go_to(chinese, "分享")
    assert "残差" in downloaded(chinese, "完整解答")


def test_the_switch_keeps_the_work_and_outlasts_a_reload(server, visitor):
    page = visitor(f"{server.url}/convergence?example=wave&convergence_tab=rates&more=1&trees=30")
    page.get_by_role("combobox", name="文 / A").select_option(label="中文")
    for _ in range(2):
        expect(main(page)).to_contain_text("最佳轮次")
        expect(page.get_by_role("combobox", name="损失函数")).to_have_value("平方损失")
        expect(driver.slider(page, "树")).to_have_attribute("aria-valuenow", "30")
        settle(page)
        page.reload()


def test_a_local_link_says_so_and_is_copied_without_the_clipboard_api(server, visitor):
    page = visitor("about:blank", is_app=False, permissions=["clipboard-read"])
    page.add_init_script(
        "window.pasteboard = navigator.clipboard; delete Navigator.prototype.clipboard"
    )
    page.goto(f"{server.url}/share")
    expect(main(page)).to_contain_text("works only on this computer")
    settle(page)
    (link := page.get_by_test_id("stCode").first).hover()
    link.get_by_role("button").click()
    assert page.evaluate("pasteboard.readText()").strip() == link.inner_text().strip()


@pytest.mark.parametrize("code", ["en", "zh"])
def test_a_wide_table_prints_on_a4(visitor, code):
    names = [f"{'measurement_' * (each % 5)}{each}" for each in range(40)]
    table = pd.DataFrame(
        {
            name: [f"{name} {row % 3}" if at % 2 else row * 1e6 / (at + 7) for row in range(60)]
            for at, name in enumerate(names)
        }
    )
    model = train(table.assign(y=range(60)), n_trees=50, max_depth=3, method="xgboost")

    def documents():
        exercise = practice_tables.make_exercise(model, model.settings, 0, [3, 4, 9], 0)
        return reports.worked_solution(model, "wide", table), reports.worksheet([exercise], True)

    page = visitor("about:blank", A4_PIXELS, is_app=False)
    page.emulate_media(media="print")
    for document in in_language(code, documents):
        page.set_content(document.decode())
        assert page.evaluate("document.documentElement.scrollWidth") <= A4_PIXELS
        assert b"/MediaBox [0 0 59" in page.pdf(prefer_css_page_size=True)  # 595 points wide.
