"""The greetings, apologies and thanks around a question, which no material has and which would count against it."""

import regex

from retrieval.index.terms import stop_words

# They ask for more of the same, and name no subject.
REQUESTS = frozenset(
    regex.split(
        " ",
        "also another answer clarify continue could detail details elaborate example examples explain give go know "
        "like mean means meant ok okay please rephrase say shorter show simpler simply step summarise summarize tell "
        "thank thanks understand would",
    )
)
COURTESIES = frozenset(
    regex.split(
        " ",
        "hi hello hey hiya yo dear greetings morning afternoon evening sorry apologies apologise apologize excuse "
        "bother question wondering curious confused help helped helps helpful please pls plz kindly thank thanks thx "
        "ty cheers appreciate appreciated regards ok okay um umm uh hmm oh lol btw anyway bullet",
    )
)
# They may name a subject, as "mean" and "points" do, unless they stand beside a courtesy.
FILLERS = REQUESTS.union(
    regex.split(
        " ",
        "good day tutor professor prof everyone hope well bothering trouble dumb stupid silly basic obvious quick "
        "quickly questions ask asking wonder wondered confusing lost stuck unsure sure use need want wanted get got "
        "bit little really totally still kind kinda maybe might something anything anyone someone thing one last new "
        "check looked find figure anywhere everywhere advance lot much great actually honestly dont cant didnt "
        "couldnt keep short brief briefly simple plain terms words points sense makes",
    )
)
# A courtesy beside a filler, as in "I am lost". Alone, "i" may be a variable.
ONESELF = frozenset({"i", "im", "ive"})
ASKS = regex.compile(r"(?i)\b(?:what|which|when|where|who|why|how)s?\b")
# A stop inside a number or an address ends no clause.
CLAUSE = regex.compile(r"(?s).+?(?:[.,;:!?]+(?:\s+|$)|\s[-–—]\s|$)")
ENDS_SENTENCE = regex.compile(r"[.!?]\s*$")
LEAD_IN = regex.compile(
    r"""(?ix) ^(?:(?:but|so|and)\ )? (?: (?:can|could|would)\ (?:you|u|someone)\ (?:please\ |pls\ )?(?:tell|remind)\ me
      | i(?:\ was|\ am|['’]?m)\ (?:just\ )?(?:wondering|curious) | i(?:\ just)?\ (?:want|wanted|need)\ to\ (?:know|ask)
      | do\ you\ (?:happen\ to\ )?know ) \ (?=(?:wh\w+|how|if)\b)"""
)


def without_chatter(text: str) -> str:
    """A clause goes only if it has nothing else, and the last one that asks something always stays.

    So does one in the middle of a sentence or after a colon, which is more likely an item or a quotation.
    """
    clauses = CLAUSE.findall(text)
    asking = max((place for place, clause in enumerate(clauses) if "?" in clause), default=None)
    if all(map(is_chatter, clauses)):
        return text
    kept, has_begun, has_colon = [], False, False
    for place, clause in enumerate(clauses):
        ends = place == len(clauses) - 1 or bool(ENDS_SENTENCE.search(clause))
        if place == asking or has_colon or (has_begun and not ends) or not is_chatter(clause):
            kept.append(LEAD_IN.sub("", clause))
            has_begun, has_colon = True, has_colon or clause.rstrip().endswith(":")
        if ends:
            has_begun = has_colon = False
    return "".join(kept).strip()


def is_chatter(clause: str) -> bool:
    words = set(regex.findall(r"\w+", clause.lower()))
    is_polite = bool(words & COURTESIES or (words & ONESELF and words & FILLERS))
    return is_polite and words - stop_words("en") - FILLERS - ONESELF <= COURTESIES and not ASKS.search(clause)
