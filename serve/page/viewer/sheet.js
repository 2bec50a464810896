// One loaded page, at a scale and a turn, with all that lies over it.
import { html, useLayoutEffect, useMemo } from "../core/ui.js";
import { Detail } from "./detail.js";
import { turnedSize } from "./geometry.js";
import { Marks, reveal } from "./marks.js";
import { findPhrases } from "./phrases.js";
import { Picker } from "./picker.js";
import { rangeOfEvidence } from "./words.js";

export function Sheet({ page, scale, turns, marks, faintMarks, found, subject, scroller, onTake }) {
  function rangesOf(evidence) {
    const here = evidence.filter((piece) => piece.page === page.number);
    return here.map((piece) => rangeOfEvidence(page.words, piece)).filter(Boolean);
  }

  const strong = useMemo(() => [...rangesOf(marks), ...(found ? findPhrases(page.words, found) : [])], [subject]);

  useLayoutEffect(() => scroller.current.scrollTo(0, 0), []);
  useLayoutEffect(() => {
    const first = scroller.current.querySelector('[data-kind="strong"]');
    if (first) reveal(scroller.current, first);
  }, [subject, turns]);

  const pixels = ({ width, height }) => ({ width: `${width * scale}px`, height: `${height * scale}px` });
  const picker = { page, start: strong[0], subject, scroller, onTake };
  return html`
    <div class="viewer-frame" style=${pixels(turnedSize(page, turns))}>
      <div class="viewer-sheet" style=${{ ...pixels(page), rotate: `${90 * turns}deg` }}>
        <img class="viewer-picture" src=${page.picture.src} alt=${`Page ${page.number}`} decoding="sync" />
        <${Detail} page=${page} scale=${scale} turns=${turns} scroller=${scroller} />
        <div class="viewer-marks">
          <${Marks} page=${page} ranges=${rangesOf(faintMarks)} kind="faint" />
          <${Marks} page=${page} ranges=${strong} kind="strong" />
        </div>
        ${onTake && page.words.length > 0 && html`<${Picker} ...${picker} />`}
      </div>
    </div>
  `;
}
