import pytest

from tests.search.shelf import Shelf, material


@pytest.fixture
def shelf(school):
    return Shelf()


@pytest.fixture
def pottery(shelf):
    shelf.handbook = shelf.add(material("pottery"), title="Pottery handbook", source="handbook.txt")
    return shelf
