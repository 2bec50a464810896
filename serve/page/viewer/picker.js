// Lies over the page, and lets the user take words from it by pointer or by keys.
import { useShortcuts } from "../core/shortcuts.js";
import { useStateFor } from "../core/state.js";
import { html, useMemo, useRef, useState } from "../core/ui.js";
import { placed } from "./geometry.js";
import { Marks, reveal } from "./marks.js";
import { evidenceOf, figureAt, wordOnNextLine } from "./words.js";

const DRAG_PIXELS = 5;

// A selection grows from its `anchor` to its `cursor`, either way.
const selectionOf = ({ first, last }) => ({ anchor: first, cursor: last });
const rangeOf = ({ anchor, cursor }) => ({ first: Math.min(anchor, cursor), last: Math.max(anchor, cursor) });

/** What a click at a word takes: its cell, unless that holds a label too, as in "Date: 3 May". */
function unitAt(page, index) {
  const cell = page.cells.find(({ first, last }) => first <= index && index <= last);
  return cell && !/:\s/.test(cell.text) ? cell : figureAt(page.words, index);
}

function Targets({ page }) {
  const cell = ({ first, text, bbox }) =>
    html`<div data-index=${first} data-cell=${text} style=${placed(bbox, page)} />`;
  const word = ({ text, bbox }, index) =>
    html`<div data-index=${index} data-word=${text} style=${placed(bbox, page)} />`;
  return [...page.cells.map(cell), ...page.words.map(word)];
}

/** The keys start from the range `start`. A new `subject` drops the selection. */
export function Picker({ page, start, subject, scroller, onTake }) {
  const [selection, setSelection] = useStateFor(subject, () => null);
  const [hovered, setHovered] = useState(null);
  const layer = useRef();
  const press = useRef(null);
  const targets = useMemo(() => html`<${Targets} page=${page} />`, [page]);

  function take(chosen) {
    setSelection(chosen);
    onTake(evidenceOf(page, rangeOf(chosen)));
  }

  // The browser finds what is under the pointer, however the page is turned and zoomed.
  function targetOf({ clientX, clientY, altKey }) {
    const element = document.elementFromPoint(clientX, clientY);
    if (element?.parentElement !== layer.current) return null;
    const index = Number(element.dataset.index);
    if ("cell" in element.dataset) return { index, unit: page.cells.find(({ first }) => first === index) };
    return { index, unit: altKey ? { first: index, last: index } : unitAt(page, index) };
  }

  function onPointerDown(event) {
    const target = event.button === 0 && event.isPrimary && targetOf(event);
    press.current = target ? { ...target, x: event.clientX, y: event.clientY } : null;
    if (target) layer.current.setPointerCapture(event.pointerId);
  }

  function onPointerMove(event) {
    const target = targetOf(event);
    const from = press.current;
    if (!from) {
      if (event.pointerType !== "touch") setHovered(target?.unit);
      return;
    }
    // A hand that shakes within one word still clicks.
    const isFar = Math.hypot(event.clientX - from.x, event.clientY - from.y) > DRAG_PIXELS;
    if (!target || (!from.dragged && (!isFar || target.index === from.index))) return;
    from.dragged = { anchor: from.index, cursor: target.index };
    setHovered(null);
    setSelection(from.dragged);
  }

  function onPointerUp(event) {
    const from = press.current;
    press.current = null;
    if (!from) return;
    if (from.dragged) take(from.dragged);
    else if (event.shiftKey && selection) take({ ...selection, cursor: from.index });
    else take(selectionOf(from.unit));
  }

  const shown = selection ?? selectionOf(start ?? { first: 0, last: 0 });

  function move(cursor, isExtending) {
    if (!page.words[cursor]) return;
    setSelection({ anchor: isExtending ? shown.anchor : cursor, cursor });
    reveal(scroller.current, layer.current.querySelector(`[data-word][data-index="${cursor}"]`));
  }

  const arrows = [
    ["ArrowLeft", "Word before", () => shown.cursor - 1],
    ["ArrowRight", "Word after", () => shown.cursor + 1],
    ["ArrowUp", "Line above", () => wordOnNextLine(page.words, shown.cursor, -1)],
    ["ArrowDown", "Line below", () => wordOnNextLine(page.words, shown.cursor, 1)],
  ].map(([key, label, next]) => ({
    keys: [key, `Shift+${key}`],
    label: `${label}; Shift extends`,
    repeats: true,
    run: (event) => move(next(), event.shiftKey),
  }));
  const selectUnit = () => setSelection(selectionOf(unitAt(page, shown.cursor)));
  useShortcuts(
    "With the focus on the page",
    [
      ...arrows,
      { keys: ["Space"], label: "Select the whole cell or figure", run: selectUnit },
      { keys: ["Enter"], label: "Take the selected words", run: () => take(shown) },
    ],
    { within: scroller },
  );

  return html`
    <div
      ref=${layer}
      class="viewer-targets"
      onPointerDown=${onPointerDown}
      onPointerMove=${onPointerMove}
      onPointerUp=${onPointerUp}
      onPointerCancel=${() => (press.current = null)}
      onPointerLeave=${() => setHovered(null)}
    >
      ${targets}
    </div>
    <div class="viewer-marks">
      <${Marks} page=${page} ranges=${[rangeOf(shown)]} kind=${selection ? "selected" : "cursor"} />
      ${hovered && html`<${Marks} page=${page} ranges=${[hovered]} kind="hovered" />`}
    </div>
    <p class="visually-hidden" aria-live="polite">
      ${selection && `Selected: ${evidenceOf(page, rangeOf(selection)).quotation}`}
    </p>
  `;
}
