"""A class at once, memory over time, and the largest pages. All traffic stays on loopback."""

import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from statistics import median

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


def csv_of(n_rows: int, seed: int = 0) -> bytes:
    return str(friedman(n_rows, 10, seed=seed).round(4).to_csv(index=False)).encode()


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def expected_losses(content: bytes) -> list[str]:
    table = gbdt.read_table(content)
    models = [gbdt.train(table, "y", learning_rate=rate, validation=0.2) for rate in RATES]
    return [model.notation.loss(model.losses["training"].iloc[1]) for model in models]


def attend(url: str, everyone: threading.Barrier, content: bytes, losses: list[str]) -> list[float]:
    with Visitor(url) as visitor:
        visitor.upload(content)
        everyone.wait(300)
        times = []
        for rate, loss in zip(RATES, losses, strict=True):
            times.append(timed(partial(visitor.send, "learning_rate", rate)))
            if f"training {loss}" not in visitor.text:
                raise RuntimeError("A visitor got an answer that is not their table's.")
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

    def attend_briefly(number: int) -> Visitor:
        visitor = Visitor(server.url, HEAVY if number % 5 < 3 else "")
        if number % 5 >= 3:
            visitor.upload(csv_of(1000, number))
            for rate in RATES[:3]:
                visitor.send("learning_rate", rate)
        return visitor

    print_header("visitors", "server's peak, MB", "until the last is served, s")
    with watched(server.pid) as peak, ThreadPoolExecutor(CROWD) as pool, ExitStack() as present:
        start = time.perf_counter()
        for visitor in pool.map(attend_briefly, range(CROWD)):
            present.enter_context(visitor)
        print_row([CROWD, peak[0], time.perf_counter() - start])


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
