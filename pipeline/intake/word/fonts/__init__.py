"""Fonts for laying out Word files, so that a host needs none of its own.

Carlito (see OFL.txt) has the widths of Word's Calibri, and stands in for each font that the host lacks.
Matplotlib's DejaVu has the signs that Carlito lacks.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from xml.sax.saxutils import escape

import matplotlib

_CONFIGURATION = """<fontconfig>
  <dir>{own}</dir> <dir>{signs}</dir> <dir>/usr/share/fonts</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
  <match><edit name="family" mode="append_last"><string>Carlito</string></edit></match>
</fontconfig>"""


@contextmanager
def provided_fonts() -> Iterator[None]:
    own = _mirror(Path(__file__).parent)
    signs = _mirror(Path(matplotlib.get_data_path(), "fonts", "ttf"))
    with NamedTemporaryFile("w", encoding="utf-8", prefix="pagemill-", suffix=".conf") as file:
        file.write(_CONFIGURATION.format(own=escape(str(own)), signs=escape(str(signs))))
        file.flush()
        before = os.environ.get("FONTCONFIG_FILE")
        os.environ["FONTCONFIG_FILE"] = file.name
        try:
            yield
        finally:
            del os.environ["FONTCONFIG_FILE"]
            if before is not None:
                os.environ["FONTCONFIG_FILE"] = before


def _mirror(folder: Path) -> Path:
    """Links to its fonts, in the user's cache: fontconfig writes a `.uuid` file into each folder that it scans."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    mirror = Path(cache, "pagemill", "fonts", hashlib.sha256(bytes(folder)).hexdigest()[:16])
    try:
        mirror.mkdir(parents=True, exist_ok=True)
        for font in folder.glob("*.ttf"):
            with suppress(FileExistsError):
                (mirror / font.name).symlink_to(font)
    except OSError:
        return folder  # such as in a read-only container
    return mirror
