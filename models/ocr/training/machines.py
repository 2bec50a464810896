"""The machines that put text on paper, each with its faces and the shape that it gives them."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Machine:
    faces: dict[str, int]  # patterns of file names, with their weights; a font belongs to the first that it matches
    stretches: tuple[tuple[float, float], ...]  # ranges of width, each as likely as the others
    wobbles: tuple[float, ...]  # unevenness of the letters' height, in pixels


_COURIER = "FreeMono|NimbusMono|cursor"
_HELVETICA = "LiberationSans|NimbusSans|FreeSans|heros"
_SCREEN_FACES = r"Carlito|Caladea|tahoma|DejaVuSans[.-]|DejaVuSansCondensed"

# Offices print mostly in Times, Arial, Courier and a few others; these stand in for them.
OFFICE = Machine(
    faces={
        "LiberationSerif|NimbusRoman|FreeSerif|termes": 22,
        _HELVETICA: 22,
        _COURIER: 17,
        "LiberationMono|Courier.?Prime|GNUTypewriter|cmuntt": 7,
        _SCREEN_FACES: 8,
        r"\.[ot]tf": 24,
    },
    stretches=((1, 1), (1, 1), (0.85, 1.2), (0.75, 1.35)),
    wobbles=(0, 0, 0, 0, 0, 0.5),
)
TILL = Machine(
    faces={
        "12x24": 10,
        r"\.pcf": 32,
        "ipag|DotGothic": 12,
        "SansMono|NotoMono|LiberationMono|Inconsolata|Hack|Anonymous|Glass_TTY|3270|OCRB|Go-Mono": 16,
        _HELVETICA: 14,
        _SCREEN_FACES: 10,
        _COURIER: 2,
        r"\.[ot]tf": 4,
    },
    stretches=((1, 1), (0.8, 1.2), (0.7, 1), (0.6, 0.9), (0.45, 1.4)),
    wobbles=(0,),
)
TYPEWRITER = Machine(
    faces={
        _COURIER: 22,
        "Courier.?Prime": 18,
        "GNUTypewriter": 16,
        "cmunt[tb]": 26,
        "TlwgTypewriter|LiberationMono|Go-Mono": 14,
        "SansMono|Anonymous": 4,
    },
    stretches=((0.85, 1.1), (0.75, 1.2)),
    wobbles=(0.3, 0.6, 1.2),
)
MACHINES = {OFFICE: 52, TILL: 27, TYPEWRITER: 21}  # with their shares of the samples
