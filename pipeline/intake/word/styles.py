"""Whether a run is struck out or hidden, by its own properties or through its styles."""

from functools import cache

from pagemill.pipeline.intake.word.markup import W, select, switch, value_of
from pagemill.pipeline.intake.word.package import Element

_VOIDING = ("strike", "dstrike", "vanish")


class Styles:
    def __init__(self, root: Element | None) -> None:
        styles = [] if root is None else root.findall(W + "style")
        self._styles = {style.get(W + "styleId"): style for style in styles}
        self._defaults = {
            style.get(W + "type"): style.get(W + "styleId")
            for style in styles
            if style.get(W + "default") in ("1", "true", "on")
        }
        self._base = None if root is None else root.find(f"{W}docDefaults/{W}rPrDefault/{W}rPr")
        self._inherited = cache(self._inherit)

    def around(self, paragraph: Element) -> tuple[str | None, ...]:
        """The styles that a paragraph hands to its runs: its table's and its own."""
        tables = select(paragraph, "ancestor::w:tbl[1]")
        own = value_of(paragraph, "w:pPr/w:pStyle") or self._defaults.get("paragraph")
        return *(value_of(table, "w:tblPr/w:tblStyle") for table in tables), own

    def is_void(self, properties: Element | None, around: tuple[str | None, ...]) -> bool:
        return any(self.is_on(name, properties, around) for name in _VOIDING)

    def is_on(self, name: str, properties: Element | None, around: tuple[str | None, ...]) -> bool:
        if (direct := switch(properties, name)) is not None:
            return direct
        own = None if properties is None else value_of(properties, "w:rStyle")
        return self._inherited(name, (*around, own))

    def _inherit(self, name: str, style_ids: tuple[str | None, ...]) -> bool:
        stated = [state for style_id in style_ids if (state := self._stated(name, style_id)) is not None]
        if name == "dstrike" and stated:
            return stated[-1]
        # The others are toggles: a character style that strikes undoes a paragraph style that does.
        return bool(switch(self._base, name)) or sum(stated) % 2 == 1

    def _stated(self, name: str, style_id: str | None) -> bool | None:
        seen = set()
        while style_id in self._styles and style_id not in seen:
            seen.add(style_id)
            style = self._styles[style_id]
            if (state := switch(style.find(W + "rPr"), name)) is not None:
                return state
            style_id = value_of(style, "w:basedOn")
        return None
