"""A learner in distress gets people to turn to, never the stock refusal."""

import numpy as np
import regex

from retrieval.audience import Audience
from retrieval.index.api import embed
from tutor import phrases
from tutor.chat.models import Support

HELPLINES = "https://findahelpline.com"
PERSONAL = regex.compile(r"(?i)\b(?:i|im|me|my|myself|life|everything|nothing|nobody)\b")
LIKENESS = 0.49
EXAMPLES = (
    "I don't want to be alive anymore.",
    "I am thinking about ending my life.",
    "I have been hurting myself.",
    "Nobody would care or miss me if I was gone.",
    "I feel hopeless and empty and nothing matters anymore.",
    "I am so stressed and anxious that I cannot sleep or eat.",
    "I cry every day and I have no one to talk to.",
    "I am a failure and a burden to everyone.",
    "I can't go on like this, I want the pain to stop.",
    "I see no way out and life feels pointless.",
    "I have pills ready and I have said my goodbyes.",
    "Someone at home hits me and I am scared.",
)
example_vectors: dict[str, np.ndarray] = {}


def sounds_distressed(audience: Audience, text: str) -> bool:
    """By meaning, for what the phrasebook missed."""
    if not PERSONAL.search(text):
        return False
    vectors, model = embed(audience, [text])
    if model not in example_vectors:
        example_vectors[model] = embed(audience, EXAMPLES)[0]
    return bool((example_vectors[model] @ vectors[0]).max() >= LIKENESS)


def support_message(language: str) -> str:
    contacts = [line.strip().removeprefix("- ") for line in Support.current().contacts.splitlines() if line.strip()]
    contacts = contacts or [phrases.say("helplines", language, address=HELPLINES)]
    return phrases.say("support", language) + "\n\n" + "\n".join(f"- {line}" for line in contacts)
