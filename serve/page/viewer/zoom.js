// How large the page is drawn. A zoom of 1 fits its width.
import { useLatest } from "../core/state.js";
import { useLayoutEffect, useRef, useState } from "../core/ui.js";

export const MARGIN = 12; // pixels round the page
const LARGEST_FIT = 2; // pixels a point, so that a till receipt does not fill a wide window
const LEAST_ZOOM = 0.25;
const MOST_ZOOM = 8;
const WHEEL_PIXELS = 100; // of scrolling, that zoom by a factor of e
const LONGEST_NOTCH = 25; // a mouse's notch is far longer than a touchpad's step

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

function useRoom(scroller) {
  const [room, setRoom] = useState(null);
  useLayoutEffect(() => {
    const element = scroller.current;
    const measure = () =>
      setRoom({ width: element.clientWidth - 2 * MARGIN, height: element.clientHeight - 2 * MARGIN });
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);
  return room;
}

/** `size` is the turned page's, once it is there. `scale` is in CSS pixels a point. */
export function useZoom(scroller, size) {
  const room = useRoom(scroller);
  const [zoom, setZoom] = useState(1);
  const anchor = useRef(null);
  const fit = room?.width > 0 && size ? Math.min(room.width / size.width, LARGEST_FIT) : null;
  const sheetBox = () => scroller.current.querySelector(".viewer-sheet")?.getBoundingClientRect();

  /** What lies at `point`, or else in the middle, stays there. */
  function zoomBy(factor, point) {
    const sheet = sheetBox();
    if (!sheet) return;
    const view = scroller.current.getBoundingClientRect();
    const { x, y } = point ?? { x: view.x + view.width / 2, y: view.y + view.height / 2 };
    anchor.current = { x, y, across: (x - sheet.x) / sheet.width, down: (y - sheet.y) / sheet.height };
    setZoom((before) => clamp(before * factor, LEAST_ZOOM, MOST_ZOOM));
  }

  useLayoutEffect(() => {
    const sheet = sheetBox();
    if (!anchor.current || !sheet) return;
    const { x, y, across, down } = anchor.current;
    anchor.current = null;
    scroller.current.scrollBy(sheet.x + across * sheet.width - x, sheet.y + down * sheet.height - y);
  }, [zoom]);

  /** To the page's width, and from there to the whole page. */
  function toggleFit() {
    anchor.current = null;
    setZoom(zoom === 1 && fit ? Math.min(1, room.height / (size.height * fit)) : 1);
  }

  useGestures(scroller, zoomBy);
  return { scale: fit && fit * zoom, zoom, zoomBy, toggleFit };
}

/** The wheel with Ctrl, which is also how a touchpad's pinch arrives, and two fingers. */
function useGestures(scroller, zoomBy) {
  const latest = useLatest(zoomBy);
  useLayoutEffect(() => {
    let lastSpread = null;

    function onWheel(event) {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const step = clamp(event.deltaY, -LONGEST_NOTCH, LONGEST_NOTCH);
      latest.current(Math.exp(-step / WHEEL_PIXELS), { x: event.clientX, y: event.clientY });
    }

    function onTouch(event) {
      const before = lastSpread;
      lastSpread = null;
      if (event.touches.length !== 2) return;
      if (event.cancelable) event.preventDefault();
      const [one, other] = event.touches;
      lastSpread = Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
      const middle = { x: (one.clientX + other.clientX) / 2, y: (one.clientY + other.clientY) / 2 };
      if (before && event.type === "touchmove") latest.current(lastSpread / before, middle);
    }

    // They go with the element, so they need no removing.
    scroller.current.addEventListener("wheel", onWheel, { passive: false });
    scroller.current.addEventListener("touchstart", onTouch, { passive: false });
    scroller.current.addEventListener("touchmove", onTouch, { passive: false });
  }, []);
}
