import { html } from "../core/ui.js";
import { placed } from "./geometry.js";
import { lineBoxes } from "./words.js";

const CLEARANCE = 16; // pixels between a mark and the edge of the view

/** Ranges of words, marked line by line. viewer.css has a look for each `kind`. */
export function Marks({ page, ranges, kind }) {
  return ranges
    .flatMap((range) => lineBoxes(page.words, range))
    .map((box) => html`<div class="viewer-mark" data-kind=${kind} style=${placed(box, page)} />`);
}

/** To bring [start, end] to the middle of the view, or its start to the edge if it is too long. */
function shiftFor(start, end, viewStart, viewLength) {
  const first = viewStart + CLEARANCE;
  if (start >= first && end <= viewStart + viewLength - CLEARANCE) return 0;
  return Math.min(start - first, (start + end) / 2 - viewStart - viewLength / 2);
}

/** Unlike `scrollIntoView`, it moves nothing but the page, and only if it must. */
export function reveal(scroller, element) {
  const view = scroller.getBoundingClientRect();
  const { left, top, right, bottom } = element.getBoundingClientRect();
  scroller.scrollBy(
    shiftFor(left, right, view.left, scroller.clientWidth),
    shiftFor(top, bottom, view.top, scroller.clientHeight),
  );
}
