import pytest

from retrieval.index.inference.onnx_models import OnnxEmbedder
from retrieval.index.scales import PAIRS
from tests.search.shelf import Shelf, material


@pytest.fixture
def shelf(school):
    return Shelf()


@pytest.fixture
def pottery(shelf):
    shelf.handbook = shelf.add(material("pottery"), title="Pottery handbook", source="handbook.txt")
    return shelf


@pytest.fixture
def embedded_texts(monkeypatch):
    """The passages that the model has read since this fixture was set up."""
    texts, embed = [], OnnxEmbedder.embed

    def recording(self, batch, *, as_query=False):
        texts.extend(text for text in batch if not as_query and text not in PAIRS.values())
        return embed(self, batch, as_query=as_query)

    monkeypatch.setattr(OnnxEmbedder, "embed", recording)
    return texts
