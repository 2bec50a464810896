"""What a contract calls each of its parties."""

from pagemill.pipeline.text.prose import Mention, Prose

ROLE_REACH = 70


def role_of(prose: Prose, name: Mention, limit: int) -> str | None:
    """What the contract goes on to call the party: (the "Supplier"), or: hereinafter Supplier."""
    following = range(name.stop, min(limit, name.stop + ROLE_REACH))
    role = _quoted_role(prose, following) or _unquoted_role(prose, following)
    if not role:
        return None
    if len(role) > 1 and prose.words[role.start] in prose.lexicon.articles:
        role = role[1:]
    return prose.printed(role.start, role.stop).strip(" ,.'’") or None


def _quoted_role(prose: Prose, words: range) -> range | None:
    quotes = [index for index in words if prose.words[index] == '"']
    if len(quotes) < 2:
        return None
    opening, closing = quotes[:2]
    if 1 < closing - opening < 7 and "agreement" not in prose.concepts(opening, closing):
        return range(opening + 1, closing)
    return None


def _unquoted_role(prose: Prose, words: range) -> range | None:
    """The first run of capitalised words after "hereinafter", or in a bracket right after the name."""
    cues = [hit.first for hit in prose.hits(words.start, words.stop) if hit.meaning == "called"]
    if not cues and prose.word(words.start) != "(":
        return None
    opening = cues[0] if cues else words.start
    capitals = [index for index in range(opening + 1, min(words.stop, opening + 7)) if prose.is_capitalised(index)]
    if not capitals:
        return None
    stop = capitals[0]
    while stop in capitals:
        stop += 1
    return range(capitals[0], stop)
