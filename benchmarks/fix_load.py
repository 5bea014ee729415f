"""Times `tca.load` of one day's FIX log into a new store, and checks what it stored."""

import argparse
import random
import shutil
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import tca
from benchmarks.timing import call, describe_machine, race
from tca.ingest.formats.fix.log import read_fix
from tca.ingest.formats.format import InputFile
from tca.ingest.options import ReadOptions

DAY = "20240304"
OPEN_MS, SESSION_MS = 52_200_000, 23_400_000
BROKERS = ("BRKA", "BRKB", "BRKC", "BRKD")
VENUES = ("XNYS", "XNAS", "ARCX", "BATS", "EDGX", "IEXG")

Message = tuple[int, str, str, str]
"""Milliseconds since midnight, the broker, MsgType and the body."""


def order_messages(rng: random.Random, number: int, symbols: int, exec_ids: Iterator[int]) -> Iterator[Message]:
    """An order with up to 12 fills. One in five is replaced, and one in four cancelled."""
    stock, broker = rng.randrange(symbols), rng.choice(BROKERS)
    sizes = [rng.choice((100, 100, 200, 500)) for _ in range(rng.randint(1, 12))]
    is_cancelled, replaced_at = rng.random() < 0.25, rng.randrange(5 * len(sizes))
    quantity, price, filled = sum(sizes) + 300 * is_cancelled, 20 + stock % 200, 0
    time, name = OPEN_MS + rng.randrange(SESSION_MS - 900_000), f"C{number:09}"
    terms = f"1=ACCT{number % 20}|55=S{stock:04}|54={rng.choice('125')}|38={quantity}|40=2|44={price}.50|59=0|15=USD"

    def report(body: str) -> Message:
        totals = f"14={filled}|151={quantity - filled}|6={price if filled else 0}"
        return time, broker, "8", f"11={name}|37=O{number:011}|17=E{next(exec_ids):012}|{terms}|{body}|{totals}"

    yield time, broker, "D", f"11={name}|21=1|{terms}|847={rng.choice('123')}"
    time += 5
    yield report("150=0|39=0")
    for position, size in enumerate(sizes):
        time += rng.randrange(10, 60_000)
        if position == replaced_at:
            former, name, terms = name, name + "R", terms.replace(".50|", ".60|")
            yield time - 2, broker, "G", f"11={name}|41={former}|{terms}"
            yield report(f"41={former}|150=5|39={int(filled > 0)}")
        filled += size
        trade = f"32={size}|31={price + rng.randrange(50) / 100:.2f}|30={rng.choice(VENUES)}|851={rng.choice('12')}"
        yield report(f"150=F|39={1 + (filled == quantity)}|{trade}|12=0.003|13=1")
    if is_cancelled:
        former, name, time = name, name + "X", time + 1000
        yield time - 2, broker, "F", f"11={name}|41={former}|{terms}"
        yield report(f"41={former}|150=4|39=4")


def write_log(path: Path, size: int, symbols: int) -> tuple[int, int]:
    """Write at least `size` messages, and return how many there are and how many are fills."""
    rng, exec_ids, numbers = random.Random(0), count(), count()
    beats = range(OPEN_MS, OPEN_MS + SESSION_MS, 30_000)
    messages: list[Message] = [(time, broker, "0", "") for time in beats for broker in BROKERS]
    while len(messages) < size:
        messages.extend(order_messages(rng, next(numbers), symbols, exec_ids))
    messages.sort(key=lambda message: message[0])
    with path.open("wb") as log:
        for sequence, (time, broker, kind, body) in enumerate(messages, 1):
            stamp = f"{DAY}-{time // 3_600_000:02}:{time // 60_000 % 60:02}:{time % 60_000 / 1000:06.3f}"
            sender, target = (broker, "DESK") if kind in "08" else ("DESK", broker)
            fields = f"35={kind}|34={sequence}|49={sender}|52={stamp}|56={target}|" + (body and f"{body}|60={stamp}|")
            message = f"8=FIX.4.4|9={len(fields)}|{fields}".replace("|", "\x01").encode()
            log.write(b"%s : %s10=%03d\x01\n" % (stamp.encode(), message, sum(message) % 256))
    return len(messages), sum("|150=F|" in body for *_, body in messages)


def main(folder: Path, messages: int, symbols: int, rounds: int) -> None:
    log, store = folder / "session.log", folder / "store"
    written, fills = write_log(log, messages, symbols)
    print(f"{describe_machine()}\n{written:,} messages, {fills:,} fills, {log.stat().st_size / 1e6:,.0f} MB")

    def load_afresh() -> None:
        shutil.rmtree(store, ignore_errors=True)
        tca.load(log, store=store, device="cpu")

    entrants = {
        "Reading the log alone": call(lambda: read_fix(InputFile(log.name, log, b""), ReadOptions())),
        "tca.load into a new store, with analysis": call(load_afresh),
    }
    for name, cost in race("A FIX log in a warm process", entrants, rounds).items():
        print(f"{name}: {written / cost.seconds:,.0f} messages a second")
    stored = tca.sql("SELECT count(*) FROM fills", store=store).item()
    if stored != fills:
        raise SystemExit(f"The store has {stored:,} fills, and the log {fills:,}.")
    print("The store has every fill, once.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=1_000_000)
    parser.add_argument("--symbols", type=int, default=500)
    parser.add_argument("--rounds", type=int, default=3)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), **vars(parser.parse_args()))
