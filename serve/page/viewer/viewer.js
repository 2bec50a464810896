import { Empty, ErrorBoundary, Loaded } from "../components/notice.js";
import { useApi } from "../core/loading.js";
import { href } from "../core/router.js";
import { useShortcuts } from "../core/shortcuts.js";
import { useStateFor } from "../core/state.js";
import { classes, html, useEffect, useImperativeHandle, useRef } from "../core/ui.js";
import { turnedSize } from "./geometry.js";
import { liesIn, pageNumbers, preload, usePage } from "./pages.js";
import { Sheet } from "./sheet.js";
import { Toolbar } from "./toolbar.js";
import { MARGIN, useZoom } from "./zoom.js";

export { preload };

const ZOOM_STEP = 1.25;

/**
 * A record's pages, one at a time, with their text upright.
 *
 * - `marks`: evidence to mark. When it changes, the viewer turns to the first and scrolls to it.
 *   If all of it lies in another document, such as an exhibit, that is shown, and nothing can be taken.
 * - `faintMarks`: evidence to mark lightly.
 * - `found`: `{ page, boxes }`, the words of a search hit to mark.
 * - `page`, `onPage(number)`: for a screen that keeps the page in its address.
 * - `onTake(evidence)`: with it, words and cells can be taken.
 * - `onShown()`: called once a page has been painted, or has failed to load.
 * - `hasKeys`: false for a second viewer, whose keys then work only while it has the focus.
 * - `ref`: gets `focus()`, after which the arrows and Enter take words.
 */
export function Viewer({ label = "Document", ...props }) {
  const exhibit = useExhibit(props.record, props.marks);
  const shown = exhibit ? { ...props, record: exhibit, onTake: undefined } : props;
  const hasPages = pageNumbers(shown.record).length > 0;
  return html`
    <section class=${classes("viewer", exhibit && "has-origin")} aria-label=${label}>
      ${exhibit && html`<p class="viewer-origin">From <a href=${href(`record/${exhibit.document_id}`)}>${exhibit.name}</a></p>`}
      <${ErrorBoundary}>
        ${hasPages ? html`<${Pages} label=${label} ...${shown} />` : html`<${Empty} title="No pages to show" />`}
      <//>
    </section>
  `;
}

function useExhibit(record, marks = []) {
  const isOfAnother = ({ document_id = record.document_id }) => document_id !== record.document_id;
  const isElsewhere = marks.length > 0 && marks.every(isOfAnother);
  return useApi(isElsewhere ? `documents/${marks[0].document_id}/extractions/${marks[0].version}` : null).data;
}

function Pages({ record, label, found, page: asked, onPage, onTake, onShown, hasKeys = true, ref, ...props }) {
  const root = useRef();
  const scroller = useRef();
  const own = (evidence = []) => evidence.filter((piece) => liesIn(record, piece));
  const marks = own(props.marks);
  const numbers = pageNumbers(record);
  const identity = `${record.document_id} ${record.version}`;
  const subject = JSON.stringify([identity, marks.map((piece) => piece.span_id), found]);

  // Without a mark to turn to, the same document stays at its page.
  const [place, setPlace] = useStateFor(subject, (before) => ({
    identity,
    number: marks[0]?.page ?? (before?.identity === identity ? before.number : numbers[0]),
  }));
  const number = [asked, place.number, numbers[0]].find((one) => numbers.includes(one));
  const loaded = usePage(record, number);
  const page = loaded.data;

  const [userTurns, setUserTurns] = useStateFor(identity, () => 0);
  const turns = ((page?.turns ?? 0) + userTurns) % 4;
  const { scale, zoom, zoomBy, toggleFit } = useZoom(scroller, page && turnedSize(page, turns));

  function turnTo(wanted) {
    if (!numbers.includes(wanted)) return;
    setPlace({ identity, number: wanted });
    onPage?.(wanted);
  }

  useEffect(() => {
    if (page && numbers.includes(number + 1)) preload(record, [{ page: number + 1 }]);
  }, [page]);

  const isShown = Boolean(scale || loaded.error);
  useEffect(() => {
    if (isShown) onShown?.();
  }, [isShown, onShown]);

  const commands = {
    previous: { keys: ["[", "PageUp"], label: "Previous page", run: () => turnTo(number - 1) },
    next: { keys: ["]", "PageDown"], label: "Next page", run: () => turnTo(number + 1) },
    zoomIn: { keys: ["+", "="], label: "Zoom in", repeats: true, run: () => zoomBy(ZOOM_STEP) },
    zoomOut: { keys: ["-"], label: "Zoom out", repeats: true, run: () => zoomBy(1 / ZOOM_STEP) },
    fit: { keys: ["0"], label: "Fit the width or the whole page", run: toggleFit },
    rotate: { keys: ["."], label: "Rotate", run: () => setUserTurns(userTurns + 1) },
  };
  useShortcuts("The document", Object.values(commands), { enabled: hasKeys });
  useShortcuts("The document", Object.values(commands), { within: root });
  useImperativeHandle(ref, () => ({ focus: () => scroller.current.focus() }), []);

  const line = record.coverage.pages[numbers.indexOf(number)];
  const sheet = { scale, turns, marks, faintMarks: own(props.faintMarks), found, subject, scroller, onTake };
  const draw = () => scale && html`<${Sheet} key=${page.picture.src} page=${page} ...${sheet} />`;
  return html`
    <div ref=${root} class="viewer-body">
      <${Toolbar} line=${line} numbers=${numbers} zoom=${zoom} commands=${commands} onPage=${turnTo} />
      <div
        ref=${scroller}
        class=${classes("viewer-scroller", zoom <= 1 && "fits")}
        style=${{ "--margin": `${MARGIN}px` }}
        role="group"
        aria-label=${`${label}, page ${number}`}
        tabindex="0"
      >
        <${Loaded} from=${loaded}>${draw}<//>
      </div>
    </div>
  `;
}
