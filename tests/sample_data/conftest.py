import polars as pl
import pytest

from sample_data import generate_desk


@pytest.fixture(scope="package")
def desk():
    return generate_desk()


@pytest.fixture(scope="package")
def hours():
    """The default desk's sessions, written out by hand."""
    days = pl.date_range(pl.date(2024, 10, 29), pl.date(2024, 12, 3), eager=True).alias("day").to_frame()
    day = pl.col("day")
    close = pl.when(day == pl.date(2024, 11, 29)).then(pl.time(13)).otherwise(pl.time(16))
    bells = {"open": pl.time(9, 30), "close": close}
    return days.filter(day.dt.weekday() < 6, day != pl.date(2024, 11, 28)).with_columns(
        day.dt.combine(time, "ns").dt.replace_time_zone("America/New_York").dt.convert_time_zone("UTC").alias(name)
        for name, time in bells.items()
    )


def _in_context(frame, hours, quotes=None):
    frame = frame.with_columns(day=pl.col("time").dt.convert_time_zone("America/New_York").dt.date())
    frame = frame.join(hours, on="day", how="left", maintain_order="left").with_columns(
        regular=pl.col("time").is_between("open", "close", closed="left"),
        minute=(pl.col("time") - pl.col("open")).dt.total_minutes(),
    )
    if quotes is None:
        return frame
    book = quotes.select("symbol", "time", "bid", "ask", "mid", quote_day="day")
    return frame.join_asof(book, on="time", by="symbol", allow_exact_matches=False, check_sortedness=False)


@pytest.fixture(scope="package")
def quotes(desk, hours):
    """Quotes with their session and mid."""
    return _in_context(desk.quotes.with_columns(mid=(pl.col("bid") + pl.col("ask")) / 2), hours)


@pytest.fixture(scope="package")
def trades(desk, hours, quotes):
    """Prints with their session and the quote strictly before them."""
    eligible = ~pl.col("condition").str.contains("[MWZ47]") & (pl.col("correction") == 0)
    return _in_context(desk.trades.with_columns(eligible=eligible), hours, quotes)


@pytest.fixture(scope="package")
def fills(desk, hours, quotes):
    """Fills with their session, the quote strictly before them, the side's sign and any planted kind."""
    signed = desk.fills.with_columns(sign=pl.when(pl.col("side") == "buy").then(1).otherwise(-1))
    return _in_context(signed.join(desk.planted, on="order_id", how="left", maintain_order="left"), hours, quotes)


@pytest.fixture(scope="package")
def orders(desk, hours):
    """Orders with their session, window, filled quantity and any planted kind."""
    filled = desk.fills.group_by("order_id").agg(filled=pl.col("quantity").sum())
    return (
        _in_context(desk.orders.with_columns(time="arrival_time"), hours)
        .drop("time")
        .join(filled, on="order_id", how="left")
        .join(desk.planted, on="order_id", how="left")
        .with_columns(
            pl.col("filled").fill_null(0),
            start=pl.max_horizontal(pl.coalesce("start_time", "arrival_time"), "open"),
            stop=pl.coalesce("done_time", "end_time"),
        )
    )
