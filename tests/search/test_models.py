import os
import subprocess
import sys

import numpy as np
import pytest
from django.conf import settings

from retrieval.index.inference import loading
from retrieval.index.inference.tokenizing import shared_tokenizer
from retrieval.index.scales import PAIRS
from tests.search.shelf import material

TEXTS = [*PAIRS.values(), *material("pottery").splitlines()[1::2], material("pottery") * 3]


def test_int8_vectors_agree_with_the_plain_model():
    from retrieval.index.inference.torch_models import TorchEmbedder

    plain, fast = TorchEmbedder(settings.SEARCH_EMBEDDER, "cpu"), loading.embedder(settings.SEARCH_EMBEDDER)

    exact, close = (model.embed([*PAIRS], as_query=True) @ model.embed(TEXTS).T for model in (plain, fast))

    assert np.abs(exact - close).mean() < 0.015
    assert (exact.argmax(axis=1) == close.argmax(axis=1)).all()


def test_int8_logits_agree_with_the_plain_model():
    from retrieval.index.inference.torch_models import TorchReranker

    plain, fast = TorchReranker(settings.SEARCH_RERANKER, "cpu"), loading.reranker(settings.SEARCH_RERANKER)

    exact, close = (
        np.array([model.score(question, TEXTS[:-1]) for question in ("Is clay dust harmful?", "What is inflation?")])
        for model in (plain, fast)
    )

    assert np.abs(exact - close).max() < 0.6
    assert (exact.argmax(axis=1) == close.argmax(axis=1)).all()


def test_a_texts_vector_does_not_depend_on_its_batch():
    model = loading.embedder(settings.SEARCH_EMBEDDER)

    assert (model.embed(TEXTS)[0] == model.embed(TEXTS[:1])[0]).all()


def test_the_multilingual_models_share_a_tokenizer_that_splits_as_their_own_does():
    from transformers import AutoTokenizer

    names = {"embedder": settings.SEARCH_MULTILINGUAL_EMBEDDER, "reranker": settings.SEARCH_MULTILINGUAL_RERANKER}
    one, other = (shared_tokenizer(loading.exported(*each)) for each in names.items())
    texts = [
        "",
        " ",
        "釉料在窑里熔化。 Глазурь плавится",
        "ﬁ ｶﾞ e\u0301\u200b ½ 𐀀𐀁 😀",
        "Glasur <mask> im </s> Ofen. " * 200,
    ]

    assert one is other
    for (kind, name), length in zip(names.items(), (128, 512), strict=True):
        own, exported = AutoTokenizer.from_pretrained(name), loading.load(kind, name).tokenizer
        assert [exported.encode(text).ids for text in texts] == own(texts, truncation=True, max_length=length).input_ids


def test_serving_on_a_cpu_does_not_import_torch():
    script = """
import sys, django
django.setup()
from retrieval.index.api import prepare_models, warm_up
prepare_models(), warm_up()
print("torch" in sys.modules)
"""
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "tutor.site.settings", "TUTOR_DEVICE": "cpu"}

    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True) == "False\n"


@pytest.mark.parametrize("device", ["cpu", "cpu:0"], ids=["exported", "on a torch device"])
def test_a_model_that_cannot_be_had_fails_in_one_line(tmp_path, monkeypatch, device):
    monkeypatch.setattr(loading, "device", lambda: device)
    monkeypatch.setenv("TUTOR_CACHE_DIR", str(tmp_path / "cache"))

    with pytest.raises(loading.ModelUnavailable, match=r"^Could not prepare the model .*not found.*try again\.$"):
        loading.embedder(str(tmp_path / "missing"))


def test_onnx_runtime_keeps_no_device_id_or_events_to_report(tmp_path):
    kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    environment = {**kept, "HOME": str(tmp_path / "home"), "TUTOR_DATA_DIR": str(tmp_path / "data")}
    (tmp_path / "home").mkdir()

    subprocess.run([sys.executable, "-c", "import tutor.site.settings, onnxruntime"], env=environment, check=True)

    assert list((tmp_path / "home").rglob("*")) == []
