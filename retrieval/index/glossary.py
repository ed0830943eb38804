"""Learners' texting and campus slang, in the words that a course would use."""

import regex

from retrieval.index.chatter import without_chatter

# Texting, and what it stands for. A lone letter is spelled out only where it can hardly be a variable or a name.
SHORTHAND = {
    regex.compile(rf"\b(?:{short})\b"): full
    for short, full in [
        (r"^[Ww][au]t(s?)", r"what\1"),
        (r"([Ww]h(?:at|en|ere|o)|[Hh]ow)s", r"\1 is"),
        (r"(?<!\bis )r(?= (?:there|we|u|you|the|my)\b)", "are"),
        (r"(?<=(?i:(?<!\b(?:to|i|we|you) )\b(?:do|did|can|will|would|are)) )u(?= \w\w)", "you"),
        (r"hrs", "hours"),
    ]
}
# What learners say, by what a syllabus calls it. The models know little campus slang, and are older than the AI tools.
GLOSSARY = {
    "AI tool": r"(?i:chat ?gpt|deepseek)|GPT-?\d\w*|Copilot",
    "teaching assistant": r"(?<=\b(?i:the|a|my|our|any) )(?:TAs?|tas?)(?![\w-])",
    "exam": r"(?<=\b(?i:the|a|our) )final(?= *(?:$|[?.,]|(?:is|be|worth|count|cover|cumulative|on|for|in|and|or)\b))",
    "problem set": r"(?i:p-?sets?)",
    "homework": r"(?i:hws?)",
    "instructor": r"(?i:profs?)(?!\.)|(?<=\b(?i:who) )(?:teaches|is teaching)(?= (?:this|the|our) (?:course|class))"
    # "The professor" of this course: not "a professor", nor "Professor Snape" or "the professor in Harry Potter".
    r"|(?<=(?i:^|\b(?:the|my|our|el|la|mi|le|mon|notre|der|die|mein|unser|il|o|кто|наш) ))"
    r"(?i:professors?|profesora?|professeure?|docente|dozent(?:in)?|преподаватель)"
    r"(?!\.? (?:(?:of|in|from|at|en|de|dans|aus|für|di|в|из) )?\p{Lu}\p{Ll})",
    "prerequisite": r"(?i:pre[- ]?reqs?)",
    # Search cannot see the grade itself: "A" is a stop word.
    "letter grade score": r"(?i:(?<=\b(?:for|get|need|(?:what|grade|score|percent\w*) (?:% )?is|\d+%?) an? )"
    r"[a-df][+-]?(?= *(?:$|[?.,]|(?:in|on) (?:this|the) (?:class|course))))",
    # A meeting: not "this class", which is the course, nor a class of things.
    "lecture": r"(?i:(?<=\b(?:(?:when|where|time) (?:is|does)|is there|we have|(?:go|come) to|miss|skip) )class"
    r"(?= *(?:$|[?.,]|(?:on|this|next|meet|start|end|held|today|tomorrow|\w+day)\b)))",
    "textbook": r"(?i:(?<=\b(?:buy|need) (?:a|the) )book|(?<=\b(?:what|which) )book(?= (?:do|are) (?:i|we)\b))",
    "office hours": r"(?i:sprechstunden?|horarios? de (?:consulta|oficina|tutorías?)|heures de permanence"
    r"|orario di ricevimento)",
}
SLANG = regex.compile("|".join(rf"\b({pattern})(?!\w)" for pattern in GLOSSARY.values()))


def unshouted(text: str) -> str:
    """Words in capitals are taken for abbreviations, unless the whole question is in them."""
    return text.lower() if text.isupper() and len(regex.findall(r"\p{L}+", text)) > 3 else text


def glossed(text: str) -> str:
    text = without_chatter(unshouted(text))
    for short, full in SHORTHAND.items():
        text = short.sub(full, text)
    return SLANG.sub(lambda slang: f"{slang[0]} ({[*GLOSSARY][slang.lastindex - 1]})", text)


def slang_in(text: str) -> set[str]:
    """The words that `glossed` explains."""
    phrases = (found[0] for pattern in (*SHORTHAND, SLANG) for found in pattern.finditer(text))
    return {word for phrase in phrases for word in regex.findall(r"\w+", phrase)}
