"""The characters that the recogniser can give."""

import string
import unicodedata

# Class 0 is CTC's blank, so a character's class is its position here plus one.
ALPHABET = (
    " "
    + string.digits
    + string.ascii_letters
    + "!\"#$%&'()*+,-./:;<=>?@[\\]_{|}~"
    + "ÀÂÄÁÇÈÉÊËÎÏÍÑÔÖÓÙÛÜÚŒàâäáãåçèéêëîïíìñôöóõòøùûüúÿßœæ"
    + "¿¡«»€£¥¢§¶©®™°ºª²½×±•—"
)
CLASS_OF = {character: index for index, character in enumerate(ALPHABET, 1)}

# A scan cannot tell these from their plain forms reliably, and no value depends on the difference.
_LOOK_ALIKES = str.maketrans(
    dict.fromkeys("“”„″", '"')
    | dict.fromkeys("‘’‚`´′", "'")
    | dict.fromkeys("‐‑‒–−\u00ad", "-")
    | dict.fromkeys("·●▪■", "•")
    | {"ﬁ": "fi", "ﬂ": "fl", "ﬀ": "ff", "…": "..."}
)


def fold(text: str) -> str:
    """Spell `text` as the recogniser does: plain quotes and hyphens, single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_LOOK_ALIKES).split())


def can_spell(text: str) -> bool:
    return all(character in CLASS_OF for character in fold(text))
