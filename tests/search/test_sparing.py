"""The reranker is not run where nothing that it could say would matter."""

import pytest

from retrieval.index import ranking
from retrieval.index.inference.onnx_models import OnnxReranker
from retrieval.index.scales import PAIRS

PLAIN, VAGUE = "How many turns of wedging are enough for a fresh bag of clay?", "clay"
ELSEWHERE = "Who won the 1998 World Cup?"


@pytest.fixture
def reranked(monkeypatch):
    """The questions that the reranker has read."""
    questions, score = [], OnnxReranker.score

    def recording(self, query, texts):
        questions.extend({query} - {*PAIRS, *questions})
        return score(self, query, texts)

    monkeypatch.setattr(OnnxReranker, "score", recording)
    return questions


@pytest.mark.parametrize(("rerank", "read"), [(True, [VAGUE, ELSEWHERE]), (False, [ELSEWHERE])])
def test_it_reads_only_where_the_order_or_the_floor_is_in_doubt(pottery, reranked, rerank, read):
    relevant = [pottery.search(question, rerank=rerank).relevant for question in (PLAIN, VAGUE, ELSEWHERE)]
    assert (relevant, reranked) == ([True, True, False], read)


def test_a_long_question_is_read_only_if_the_floor_is_in_doubt(pottery, reranked, monkeypatch):
    monkeypatch.setattr(ranking, "SURE", 2)
    on_topic = f"{PLAIN} I ask because air pockets keep cracking my pots in the kiln, however long I knead the clay."
    off_topic = f"{ELSEWHERE} I ask because my uncle says that it was Brazil, and we have bet a dinner on the answer."

    found, stray = pottery.search(on_topic), pottery.search(off_topic)

    assert "fifty turns" in found.hits[0].text
    assert (found.relevant, stray.relevant, reranked) == (True, False, [off_topic, ELSEWHERE])


def test_it_would_have_chosen_the_same_passage_and_only_raised_the_margin(pottery, monkeypatch):
    spared = pottery.search(PLAIN)
    monkeypatch.setattr(ranking, "SURE", 2)
    in_full = pottery.search(PLAIN)

    assert "fifty turns" in spared.hits[0].text
    assert spared.hits[0].chunk_id == in_full.hits[0].chunk_id
    assert 0 < spared.margin < in_full.margin


@pytest.fixture
def counts(pottery, monkeypatch):
    """How many passages the reranker has read each time."""
    read, score = [], OnnxReranker.score
    pottery.search(ELSEWHERE)  # The reranker's scale is measured first.
    monkeypatch.setattr(OnnxReranker, "score", lambda *asked: read.append(len(asked[2])) or score(*asked))
    return read


def test_it_reads_in_pairs_and_less_for_a_long_question(pottery, counts):
    for times in (1, 3, 5, 7, 20):
        pottery.search(" ".join([ELSEWHERE] * times))

    assert counts == sorted(counts, reverse=True)
    assert (counts[0] > 4, counts[-1], {count % 2 for count in counts}) == (True, 2, {0})


def test_when_shed_it_reads_a_few_passages_before_a_refusal(pottery, counts):
    assert not any(pottery.search(ELSEWHERE, rerank=rerank).relevant for rerank in (True, False))
    in_full, *shed = counts
    assert (in_full > 4, shed) == (True, [1, 3])
