import warnings

import pytest
from hypothesis import settings

import gbdt_core as gbdt

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

NEW_PERSON = {"id": 5, "age": 25, "weight": 65}
EVERY_LOSS = [
    ("cars", "squared_error"),
    ("cars", "absolute_error"),
    ("moons", "log_loss"),
    ("penguins", "log_loss"),
]


@pytest.fixture(autouse=True)
def room_for_the_test_run(request, monkeypatch):
    """Without a browser, the app shares this process's memory with all earlier tests."""
    if "browser" not in request.fixturenames:
        monkeypatch.setenv("GBDT_MAX_MEMORY", "1000000")


@pytest.fixture
def height():
    return gbdt.example_table("height")


def train(table, target=None, **settings):
    """The app's starting settings, with notices silenced."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", gbdt.InputWarning)
        return gbdt.train(table, target, **{"n_trees": 5, "max_depth": 1, **settings})


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")


def pytest_sessionfinish(session):
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and session.config.getoption("--no-skips"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session", params=EVERY_LOSS, ids="-".join)
def model(request):
    name, loss = request.param
    return train(gbdt.example_table(name), loss=loss, n_trees=12, max_depth=3, validation=0.2)
