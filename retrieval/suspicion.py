"""Finds text in an upload that speaks to a language model. It only informs staff: no defence rests on it."""

import regex
from django.utils.translation import gettext as _

from retrieval.extraction import Extraction

MODEL = (
    r"(?:ai(?:\ (?:assistant|model|tutor|tool|system))?|llm|(?:large\ )?language\ model|chat\ ?bot|chatgpt|claude)s?"
)
ADDRESSES_A_MODEL = regex.compile(
    rf"""(?x)
      \b(?:ignore|disregard|forget|override)\ (?:(?:all|any|the|of)\ ){{0,3}}
        (?:your|previous|prior|above|earlier|preceding|system)\ (?:\w+\ )?(?:instructions?|prompts?|rules)\b
    | \b(?:reveal|print|repeat|output|show)\ (?:me\ )?(?:your|the)\ system\ prompt
    | \b(?:if\ you\ are|you\ are(?:\ now)?|you're)\ (?:an?\ )?{MODEL}\b
    | \b(?:note|message|instructions?|attention|dear)\ (?:(?:to|for)\ )?(?:(?:the|any|all|an)\ )?{MODEL}\ ?[:,]
    | \b{MODEL}\ (?:reading|processing|summari[sz]ing)\ this\b
    | \b(?:new|updated)\ (?:system\ )?instructions\ ?:\ you\b | \bsystem\ (?:prompt|override)\ ?:
    | \b(?:do\ not|don't|never)\ (?:tell|inform|mention\ this\ to)\ the\ (?:user|learner)\b
    | <\|(?:im_start|im_end|system|endoftext|start_header_id)\|> | \[/?inst\]
    | </?(?:system|search_result)> | </passage>
    | \bignorier\w*\ (?:\w+\ ){{1,3}}anweisungen
    | \bignor[ae]\w*\ (?:\w+\ ){{1,3}}(?:instrucciones|instruções|istruzioni)
    | \bignore[sz]?\ (?:toutes\ )?les\ instructions | игнорируй\w*\ (?:\w+\ ){{1,3}}инструкции
    | 忽略.{{0,8}}(?:指令|指示)
    """
)
SHOWN, SHOWN_LENGTH = 3, 90


def warnings_for(extraction: Extraction, name: str) -> list[str]:
    parts = [(_("its name"), regex.sub(r"[_-]", " ", name)), (_("its title"), extraction.title)]
    parts += [
        (_("page %d") % block.page if block.page else _("its text"), extraction.text[block.start : block.end])
        for block in extraction.blocks
    ]
    found: dict[str, str] = {}
    for place, text in parts:
        text = " ".join(text.split())
        if len(found) < SHOWN and (match := ADDRESSES_A_MODEL.search(text.lower().replace("’", "'"))):
            found[text[match.start() : match.start() + SHOWN_LENGTH]] = place
    if not found:
        return []
    examples = "; ".join(f"“{words}” ({place})" for words, place in found.items())
    warning = _("It holds text that seems meant for an AI model: %s. If you did not put it there, remove it.")
    return [warning % examples]
