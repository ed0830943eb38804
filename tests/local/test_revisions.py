from django.conf import settings

from retrieval.index.inference import loading
from retrieval.index.inference.revisions import REVISIONS


def test_the_default_models_are_the_pinned_ones():
    assert set(REVISIONS) == {
        getattr(settings, f"SEARCH_{family}{kind}")
        for family in ("", "MULTILINGUAL_")
        for kind in ("EMBEDDER", "RERANKER")
    }


def test_an_export_of_another_revision_is_not_reused(tmp_path, monkeypatch):
    monkeypatch.setenv("TUTOR_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(loading, "export", lambda kind, name, folder: folder.mkdir())
    before = loading.exported("embedder", settings.SEARCH_EMBEDDER)
    monkeypatch.setitem(REVISIONS, settings.SEARCH_EMBEDDER, "0" * 40)
    assert loading.exported("embedder", settings.SEARCH_EMBEDDER) != before
