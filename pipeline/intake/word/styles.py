"""Whether a run is struck out or hidden, by its own properties or through its styles."""

from functools import cache

from pagemill.pipeline.intake.word.markup import W, select, switch, value_of
from pagemill.pipeline.intake.word.package import Element

_VOIDING = ("strike", "dstrike", "vanish")
StyleIds = tuple[str | None, ...]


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

    def of_paragraph(self, paragraph: Element) -> StyleIds:
        """The styles that a paragraph hands to its runs: its table's and its own."""
        table_styles = [value_of(table, "w:tblPr/w:tblStyle") for table in select(paragraph, "ancestor::w:tbl[1]")]
        paragraph_style = value_of(paragraph, "w:pPr/w:pStyle") or self._defaults.get("paragraph")
        return *table_styles, paragraph_style

    def is_void(self, properties: Element | None, outer_styles: StyleIds) -> bool:
        return any(self.is_on(name, properties, outer_styles) for name in _VOIDING)

    def is_on(self, name: str, properties: Element | None, outer_styles: StyleIds) -> bool:
        direct = switch(properties, name)
        if direct is not None:
            return direct
        run_style = None if properties is None else value_of(properties, "w:rStyle")
        return self._inherited(name, (*outer_styles, run_style))

    def _inherit(self, name: str, style_ids: StyleIds) -> bool:
        states = [self._stated(name, style_id) for style_id in style_ids]
        stated = [state for state in states if state is not None]
        if name == "dstrike" and stated:
            return stated[-1]
        # The others are toggles: a character style that strikes undoes a paragraph style that does.
        return bool(switch(self._base, name)) or stated.count(True) % 2 == 1

    def _stated(self, name: str, style_id: str | None) -> bool | None:
        """By this style, or the nearest that it is based on."""
        seen = set()
        while style_id in self._styles and style_id not in seen:
            seen.add(style_id)
            style = self._styles[style_id]
            state = switch(style.find(W + "rPr"), name)
            if state is not None:
                return state
            style_id = value_of(style, "w:basedOn")
        return None
