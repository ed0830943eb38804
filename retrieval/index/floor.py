"""Whether the material has anything to say about a question."""

import numpy as np

from retrieval.index.candidates import Candidates
from retrieval.index.evidence import Evidence
from retrieval.index.ranking import weighed


def floor_evidence(found: Candidates, evidence: Evidence, logits: np.ndarray) -> Evidence:
    keywords = found.keywords
    return {
        "base": np.ones(()),
        "meaning": evidence["meaning"].max(),
        "logit": logits.max() / 3,
        "window_coverage": evidence["window_coverage"].max(),
        "phrases": evidence["phrases"].max(),
        "known_share": keywords.weights @ keywords.known / (keywords.weights.sum() or 1.0),
        "unknown_terms": np.log1p((~keywords.known).sum()),
        "terms": np.log1p(len(keywords.known)),
        "meaning_added_by_context": (evidence["meaning"] + evidence["meaning_added_by_context"]).max()
        - evidence["meaning"].max(),
    }


def margin_of(evidence: Evidence, *, multilingual: bool) -> float:
    """Above 0 is above the floor."""
    return float(weighed(evidence, "multilingual_floor" if multilingual else "floor"))
