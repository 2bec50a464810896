"""The characters that the recogniser can give."""

import string
import unicodedata

ALPHABET = (
    " "
    + string.digits
    + string.ascii_letters
    + "!\"#$%&'()*+,-./:;<=>?@[\\]_{|}~"
    + "ÀÂÄÁÇÈÉÊËÎÏÍÑÔÖÓÙÛÜÚŒàâäáãåçèéêëîïíìñôöóõòøùûüúÿßœæ"
    + "¿¡«»€£¥¢§¶©®™°ºª²½×±•—"
)
BLANK = 0  # CTC's class for "no character here"; those of the alphabet follow it
CLASS_OF = {character: index for index, character in enumerate(ALPHABET, BLANK + 1)}
CHARACTER_OF = ("", *ALPHABET)

# A scan cannot tell these from their plain forms reliably, and no value depends on the difference.
_LOOK_ALIKES = str.maketrans(
    {
        **dict.fromkeys("“”„″", '"'),
        **dict.fromkeys("‘’‚`´′", "'"),
        **dict.fromkeys("‐‑‒–−\u00ad", "-"),
        **dict.fromkeys("·●▪■", "•"),
        "ﬁ": "fi",
        "ﬂ": "fl",
        "ﬀ": "ff",
        "…": "...",
    }
)


def fold(text: str) -> str:
    """Spell `text` as the recogniser does: plain quotes and hyphens, single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_LOOK_ALIKES).split())


def can_spell(text: str) -> bool:
    return all(character in CLASS_OF for character in fold(text))
