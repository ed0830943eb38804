"""An exported model's tokenizer, in as little memory as it can take, since every process has its own.

The multilingual models split words with a Unigram model, which takes 280 MB in `tokenizers` and 55 MB in SentencePiece.
So SentencePiece splits the words, and `tokenizers` does all else.
"""

import hashlib
import json
import threading
from pathlib import Path

from cachetools import cached
from sentencepiece import SentencePieceProcessor
from tokenizers import NormalizedString, PreTokenizedString, Tokenizer
from tokenizers.models import WordLevel
from tokenizers.pre_tokenizers import PreTokenizer

TOKENIZER, PIECES = "tokenizer.json", "pieces.model"


def save(tokenizer: Tokenizer, folder: Path) -> None:
    from sentencepiece.sentencepiece_model_pb2 import ModelProto, NormalizerSpec

    tokenizer.no_padding()
    tokenizer.no_truncation()  # Models of one family then have the same file.
    model = json.loads(tokenizer.to_str())["model"]
    if model["type"] == "Unigram" and tokenizer.pre_tokenizer and not model["byte_fallback"]:
        as_given = NormalizerSpec(add_dummy_prefix=False, remove_extra_whitespaces=False, escape_whitespaces=False)
        pieces = ModelProto(
            pieces=[{"piece": piece, "score": score} for piece, score in model["vocab"]], normalizer_spec=as_given
        )
        unknown = pieces.pieces[model["unk_id"]]
        unknown.type = unknown.UNKNOWN
        (folder / PIECES).write_bytes(pieces.SerializeToString())
        tokenizer.model = WordLevel(tokenizer.get_vocab(with_added_tokens=False), unknown.piece)
    tokenizer.save(str(folder / TOKENIZER))


class IntoPieces:
    def __init__(self, into_words: PreTokenizer, file: Path) -> None:
        self.into_words, self.processor = into_words, SentencePieceProcessor(str(file))

    def pre_tokenize(self, text: PreTokenizedString) -> None:
        text.split(self.pieces_of)

    def pieces_of(self, _place: int, text: NormalizedString) -> list[NormalizedString]:
        """They lose their offsets, which nothing here reads."""
        words = [word for word, _ in self.into_words.pre_tokenize_str(text.normalized)]
        split = self.processor.encode(words, out_type=str, num_threads=1)
        return [NormalizedString(piece) for pieces in split for piece in pieces]


def fingerprint(folder: Path) -> bytes:
    files = (folder / name for name in (TOKENIZER, PIECES))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files if file.exists())).digest()


@cached({}, key=fingerprint, lock=threading.Lock())
def shared_tokenizer(folder: Path) -> Tokenizer:
    """An embedder and a reranker often have the same one."""
    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    if (folder / PIECES).exists():
        tokenizer.pre_tokenizer = PreTokenizer.custom(IntoPieces(tokenizer.pre_tokenizer, folder / PIECES))
    return tokenizer


def tokenizer_in(folder: Path, max_tokens: int) -> Tokenizer:
    """With the shared one's vocabulary, and not a copy of it."""
    shared = shared_tokenizer(folder)
    tokenizer = Tokenizer(shared.model)
    for part in ("normalizer", "pre_tokenizer", "post_processor"):
        setattr(tokenizer, part, getattr(shared, part))
    tokenizer.add_tokens([token for _, token in sorted(shared.get_added_tokens_decoder().items())])
    tokenizer.enable_truncation(max_tokens)
    return tokenizer
