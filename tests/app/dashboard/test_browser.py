from urllib.parse import parse_qs, urlencode, urlparse

import polars as pl
import pytest
from playwright.sync_api import expect

import tca
from sample_data import generate_desk
from tests.app.charts.awkward_desk import awkward_desk

FIGURES = ("price", "schedule", "improvement", "participation")


def metric(page, label):
    return page.get_by_test_id("stMetric").filter(has=page.get_by_text(label, exact=True))


def expect_metric(page, label, text):
    expect(metric(page, label).get_by_test_id("stMetricValue")).to_have_text(text.replace("-", "−"))


def click_first_order(page):
    grid = page.locator(".st-key-blotter .dvn-scroller")
    expect(page.locator(".st-key-blotter td").first).to_be_attached()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    grid.hover(position={"x": 40, "y": 48})
    grid.click(position={"x": 40, "y": 50}, delay=50)


def expect_charts(page, names=FIGURES):
    for name in names:
        expect(page.locator(f".st-key-figure_{name} svg.marks .mark-line path").first).to_be_attached()


def query(page):
    return {name: value for name, (value,) in parse_qs(urlparse(page.url).query).items()}


def test_from_an_empty_folder_to_the_worst_order_and_on_to_the_next_load(dashboard, page, tmp_path):
    store, desk = tmp_path / "store", generate_desk(seed=1, days=1, symbols=3, orders_per_day=8).tables()
    with dashboard(store) as (_, url):
        page.goto(url)
        expect(page.get_by_text("No store yet")).to_be_visible()
        expect(page.get_by_text("tca load orders.csv")).to_be_visible()

        tca.load(store=store, synthetic=True, device="cpu", **desk)
        totals = tca.sql(
            """
            SELECT sum(shortfall) AS shortfall, 1e4 * sum(shortfall) / sum(ordered_notional) AS bps,
                sum(benchmark_cost) AS cost, sum(notional) AS notional, sum(price_improvement) AS improvement,
                sum(fill_rate * ordered_notional) / sum(ordered_notional) AS fill_rate
            FROM order_tca
            """,
            store,
        ).row(0, named=True)
        expect_metric(page, "Shortfall", f"{totals['shortfall']:,.0f} USD")
        expect_metric(page, "Cost vs benchmark", f"{totals['cost']:,.0f} USD")
        expect_metric(page, "Price improvement", f"{totals['improvement']:,.0f} USD")
        expect_metric(page, "Notional", f"{totals['notional']:,.0f} USD")
        expect_metric(page, "Fill rate", f"{totals['fill_rate']:.1%}")
        expect(metric(page, "Shortfall")).to_contain_text(f"{totals['bps']:.1f} bps lost")
        expect(page.locator(".st-key-by_cause svg.marks")).to_contain_text(f"{totals['shortfall']:+,.0f}")
        expect(page.get_by_text("Synthetic data").first).to_be_visible()

        worst = tca.sql("FROM order_tca ORDER BY benchmark_cost DESC LIMIT 1", store).row(0, named=True)
        click_first_order(page)
        expect_charts(page)
        assert query(page) == {"date": "2024-12-03", "order": worst["order_id"]}
        expect_metric(page, "Cost vs benchmark", f"{worst['benchmark_cost']:,.0f} USD")
        expect(page.get_by_text("Synthetic data").first).to_be_visible()

        page.goto(url)
        expect(page.get_by_role("heading", name="Tuesday 3 December 2024")).to_be_visible()
        fill = {"symbol": "NEW", "side": "buy", "time": "2024-12-04 10:00:00", "quantity": 100, "price": 12.5}
        tca.load(store=store, device="cpu", fills=pl.DataFrame([fill]))
        expect(page.get_by_role("heading", name="Wednesday 4 December 2024")).to_be_visible()
        expect_metric(page, "Notional", "1,250 USD")
        expect_metric(page, "Shortfall", "–")
        expect(page.get_by_text("Synthetic data")).to_have_count(0)

        page.locator(".st-key-date_left button:visible").click()
        expect(page.get_by_role("heading", name="Tuesday 3 December 2024")).to_be_visible()
        assert query(page) == {"date": "2024-12-03"}


def test_text_from_files_stays_text(dashboard, page, tmp_path):
    store = tmp_path / "store"
    with dashboard(store) as (_, url):
        evil = f"![a]({url}/leak.png) <img src={url}/leak.gif> **b** :red[c] $d$ '\"] + e &f=1#g%20+é"
        desk = {
            name: rows.filter(symbol="US").with_columns(symbol=pl.lit(evil)) for name, rows in awkward_desk().items()
        }
        for name, columns in {"orders": ("algo", "broker", "trader"), "fills": ("venue", "fill_id")}.items():
            rows = desk[name].filter(order_id="ordinary").head(1)
            desk[name] = rows.with_columns(pl.lit(evil).alias(column) for column in ("order_id", *columns, "tag"))
        desk["instruments"] = desk["instruments"].with_columns(currency=pl.lit(evil))
        tca.load(store=store, device="cpu", **desk)

        page.goto(url)
        expect(page.locator(".st-key-blotter td").first).to_have_text(evil)
        page.locator(".st-key-blotter .dvn-scroller").hover()
        expect(page.get_by_role("button", name="Search")).to_be_visible()
        expect(page.get_by_role("button", name="Download as CSV")).to_be_hidden()
        expect(page.locator(".st-key-by_order svg.marks")).to_contain_text("![a](")
        page.locator(".st-key-by_order svg.marks .mark-rect path").first.hover()
        expect(page.locator("#vg-tooltip-element")).to_contain_text(evil)
        assert page.locator("[src*='/leak'], [href*='/leak']").count() == 0

        click_first_order(page)
        expect_charts(page)
        assert query(page)["order"] == evil
        page.reload()
        expect_charts(page)
        expect(page.locator(".st-key-title")).to_have_text(f"Buy 9,000 {evil}")
        expect(page.locator(".st-key-terms")).to_contain_text(f"tag {evil}")
        page.get_by_role("combobox").click()
        expect(page.get_by_role("option")).to_contain_text(evil)
        assert page.locator("[src*='/leak'], [href^='http'][href*='/leak.']").count() == 0


@pytest.fixture(scope="module")
def awkward_url(dashboard, tmp_path_factory):
    store = tmp_path_factory.mktemp("awkward") / "store"
    tca.load(store=store, device="cpu", **awkward_desk())
    with dashboard(store) as (_, url):
        yield url


def test_currencies_are_kept_apart_and_unmeasured_orders_explained(awkward_url, page):
    page.goto(awkward_url)
    expect(page.get_by_test_id("stAlert")).to_contain_text("Shortfall leaves out 2 of 11 orders. No quotes are loaded")
    page.get_by_role("combobox").click()
    page.get_by_role("option", name="JPY").click()
    expect(metric(page, "Notional")).to_contain_text("JPY")
    expect(metric(page, "Notional")).to_contain_text("1 order, 120 fills")
    expect(page.locator(".st-key-blotter td").first).to_have_text("lunch")

    click_first_order(page)
    expect_charts(page)
    for name in FIGURES:
        expect(page.locator(f".st-key-figure_{name} svg.marks").first).to_contain_text("10:3010:4511:0011:1512:30")


def test_an_order_with_nothing_to_draw_says_why(awkward_url, page):
    page.goto(f"{awkward_url}/order?{urlencode({'date': '2024-03-14', 'order': 'blind-unfilled'})}")
    expect(page.get_by_text("Nothing to draw.")).to_have_count(len(FIGURES))
    expect(page.locator(".st-key-flags")).to_contain_text("No quotes are loaded")
    expect_metric(page, "Shortfall", "–")


def test_a_stale_link_is_not_answered_with_another_order(awkward_url, page):
    page.goto(f"{awkward_url}/order?order=gone")
    expect(page.get_by_test_id("stAlert")).to_contain_text("The order in this link")
    expect(page.get_by_test_id("stMetric")).to_have_count(0)
    page.get_by_role("combobox").click()
    page.get_by_role("option", name="one-interval").click()
    expect(page.locator(".st-key-title")).to_have_text("Buy 100 US")
    assert query(page) == {"date": "2024-03-14", "order": "one-interval"}


def test_a_damaged_store_says_what_to_do(dashboard, page, tmp_path):
    tca.load(store=tmp_path, device="cpu", fills=awkward_desk()["fills"].head(1))
    for file in tmp_path.rglob("*.parquet"):
        file.write_bytes(b"not a Parquet file")
    with dashboard(tmp_path) as (_, url):
        page.goto(url)
        expect(page.get_by_role("heading", name="The store cannot be read")).to_be_visible()
        expect(page.get_by_text("tca doctor")).to_be_visible()
