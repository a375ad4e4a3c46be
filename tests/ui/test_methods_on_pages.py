"""Every page opens under every method's settings."""

import pytest

from tests.app import start, tour


@pytest.mark.parametrize(
    "address",
    [
        {"example": "dosage", "min_gain": "150"},
        {"example": "penguins", "method": "xgboost", "trees": "4", "min_gain": "3"},
        {"example": "cars", "method": "lightgbm", "trees": "4", "max_leaves": "12", "depth": "8"},
    ],
)
def test_every_page_opens(address):
    tour(start(**address))
