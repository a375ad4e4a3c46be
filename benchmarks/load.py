"""A class at once, memory over time, and the largest pages. All traffic stays on loopback."""

import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from statistics import median

import pandas as pd
import psutil

import gbdt_core as gbdt
from benchmarks.common import friedman, print_header, print_row
from benchmarks.memory import watched
from benchmarks.visitor import SERVER_ENVIRONMENT, Visitor
from gbdt_core.sharing.view import PAGES
from scripts import driver

VISITORS, CHANGES, RERUNS = 30, 20, 1000
CROWD, HEAVY = 100, "example=cars&trees=1000&depth=8"
RATES = [round(0.11 + step / 100, 2) for step in range(CHANGES)]
DRAG = RATES[:5]


def csv_of(n_rows: int, seed: int = 0) -> bytes:
    return str(friedman(n_rows, 10, seed=seed).round(4).to_csv(index=False)).encode()


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def expected_losses(content: bytes, rates: Sequence[float] = RATES) -> list[str]:
    table = gbdt.read_table(content)
    train = partial(gbdt.train, table, "y", n_trees=1, validation=0.2)
    models = [train(learning_rate=rate) for rate in rates]
    return [model.notation.loss(model.losses["training"].iloc[1]) for model in models]


def check(is_their_own: bool) -> None:
    if not is_their_own:
        raise RuntimeError("A visitor got an answer that is not their table's.")


def attend(url: str, everyone: threading.Barrier, content: bytes, losses: list[str]) -> list[float]:
    with Visitor(url) as visitor:
        visitor.upload(content)
        everyone.wait(300)
        times = []
        for rate, loss in zip(RATES, losses, strict=True):
            times.append(timed(partial(visitor.send, "learning_rate", rate)))
            check(f"training {loss}" in visitor.text)
        with suppress(threading.BrokenBarrierError):  # Whoever failed reports it.
            everyone.wait(60)  # Stay until the last one is done.
    return times


def a_class(server: driver.Server) -> None:
    def megabytes() -> int:
        return round(psutil.Process(server.pid).memory_info().rss / 2**20)

    tables = [csv_of(1000, seed) for seed in range(VISITORS)]
    answers = [expected_losses(content) for content in tables]
    print_header("moment", "server, MB", "median answer, s")
    with Visitor(server.url) as visitor:
        visitor.upload(tables[0])
        for count in range(1, RERUNS + 1):
            visitor.send("learning_rate", 0.01 + count % 97 / 100)
            if count in (100, RERUNS):
                print_row([f"one visitor, {count:,} reruns", megabytes(), ""])
    for wave in ("first", "second"):
        everyone, peak = threading.Barrier(VISITORS), 0
        with ThreadPoolExecutor(VISITORS) as pool:
            visits = [
                pool.submit(attend, server.url, everyone, *each)
                for each in zip(tables, answers, strict=True)
            ]
            while not all(visit.done() for visit in visits):
                peak = max(peak, megabytes())
                time.sleep(0.05)
        times = [each for visit in visits for each in visit.result()]
        print_row([f"{wave} class of {VISITORS}, peak", peak, median(times)])
        time.sleep(6)
        print_row(["after they have left", megabytes(), ""])


def a_crowd(server: driver.Server) -> None:
    """All arrive at once at a server that has yet to compile: most at a heavy address."""

    tables = {number: csv_of(1000, number) for number in range(CROWD) if number % 5 >= 3}
    answers = {number: expected_losses(content, DRAG) for number, content in tables.items()}

    def attend_briefly(number: int) -> Visitor:
        visitor = Visitor(server.url, "" if number in tables else HEAVY)
        if number in tables:
            visitor.upload(tables[number])
            for rate, loss in zip(DRAG, answers[number], strict=True):
                visitor.send("learning_rate", rate, is_live=rate != DRAG[-1])
                check(f"training {loss}" in visitor.text)
        if number in tables or number % 10 == 0:
            visitor.run("share")
            own = (
                gbdt.read_table(tables[number]) if number in tables else gbdt.example_table("cars")
            )
            downloads.append((visitor.download("Project file"), own))
        return visitor

    downloads: list[tuple[bytes, pd.DataFrame]] = []
    print_header("visitors", "server's peak, MB", "until the last is served, s")
    with watched(server.pid) as peak, ThreadPoolExecutor(CROWD) as pool, ExitStack() as present:
        start = time.perf_counter()
        for visitor in pool.map(attend_briefly, range(CROWD)):
            present.enter_context(visitor)
        print_row([CROWD, peak[0], time.perf_counter() - start])
    for content, own in downloads:
        check(gbdt.open_project(content).table.equals(own))


def largest_pages(server: driver.Server) -> None:
    print_header(
        "case", "largest page, MB", "slowest page after training, s", "another visitor meanwhile, s"
    )
    for case, query, n_rows in (
        ("200,000 rows", "", 200_000),
        ("1,000 trees of depth 8, 20,000 rows", "trees=1000&depth=8", 20_000),
    ):
        with (
            Visitor(server.url, query) as visitor,
            Visitor(server.url) as other,
            ThreadPoolExecutor(1) as pool,
        ):
            training = pool.submit(visitor.upload, csv_of(n_rows))
            waits: list[float] = []
            while not training.done():
                waits.append(
                    timed(partial(other.send, "learning_rate", RATES[len(waits) % CHANGES]))
                )
                time.sleep(0.05)
            training.result()
            sizes, times = [visitor.n_bytes / 2**20], []
            for page in PAGES[1:]:
                times.append(timed(partial(visitor.run, page)))
                sizes.append(visitor.n_bytes / 2**20)
            print_row([case, max(sizes), max(times), max(waits)])


if __name__ == "__main__":
    with driver.serve(driver.streamlit_command(), environment=SERVER_ENVIRONMENT) as hosted:
        a_class(hosted)
    with (
        tempfile.TemporaryDirectory() as cache,
        driver.serve(
            driver.streamlit_command(), environment=SERVER_ENVIRONMENT | {"NUMBA_CACHE_DIR": cache}
        ) as cold,
    ):
        a_crowd(cold)
    with driver.serve(environment=SERVER_ENVIRONMENT) as local:
        largest_pages(local)
