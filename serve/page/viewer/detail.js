// Once the page is larger than its usual picture, the part in view is drawn again, pixel for pixel.
import { html, useEffect, useState } from "../core/ui.js";
import { placed, turnedBox, turnedSize } from "./geometry.js";
import { loadPicture } from "./pages.js";

const REST_MS = 120; // after the last scroll or zoom
const TOLERANCE = 1.1; // the usual picture may be stretched by this much
const WHOLE_PAGE_PIXELS = 6e6; // up to here all of it is drawn, and scrolling asks for nothing
const REACH = 256; // pixels beyond the view
const POINTS_AN_INCH = 72;

function boxInView(scroller, page, scale, turns) {
  const view = scroller.getBoundingClientRect();
  const sheet = scroller.querySelector(".viewer-sheet").getBoundingClientRect();
  const pixels = [view.left - sheet.x, view.top - sheet.y, view.right - sheet.x, view.bottom - sheet.y];
  const points = pixels.map((edge) => edge / scale);
  return turnedBox(points, turnedSize(page, turns), 4 - turns);
}

function grown([left, top, right, bottom], reach, { width, height }) {
  return [
    Math.max(0, Math.floor(left - reach)),
    Math.max(0, Math.floor(top - reach)),
    Math.min(width, Math.ceil(right + reach)),
    Math.min(height, Math.ceil(bottom + reach)),
  ];
}

function covers(outer, inner) {
  return outer[0] <= inner[0] && outer[1] <= inner[1] && outer[2] >= inner[2] && outer[3] >= inner[3];
}

export function Detail({ page, scale, turns, scroller }) {
  const [detail, setDetail] = useState(null);
  const density = scale * devicePixelRatio;
  const isNeeded = density * page.width > TOLERANCE * page.picture.naturalWidth;

  useEffect(() => {
    if (!isNeeded) return;
    const element = scroller.current;
    const controller = new AbortController();
    const { signal } = controller;
    const isSmall = page.width * page.height * density ** 2 <= WHOLE_PAGE_PIXELS;
    let asked;
    let timer;

    async function draw() {
      if (!element.querySelector(".viewer-sheet")) return; // the page was turned just now
      const view = boxInView(element, page, scale, turns);
      if (asked && covers(asked, grown(view, 0, page))) return;
      const box = grown(view, isSmall ? Infinity : REACH / density, page);
      const query = { dpi: Math.ceil(density * POINTS_AN_INCH), clip: box.join() };
      asked = box;
      // Without it the usual picture still shows, and the next scroll asks again.
      const picture = await loadPicture(page, page.number, query, signal).catch(() => null);
      if (!picture) asked = null;
      else if (asked === box && !signal.aborted) setDetail({ box, url: picture.src });
      else URL.revokeObjectURL(picture.src);
    }

    function drawAtRest() {
      clearTimeout(timer);
      timer = setTimeout(draw, REST_MS);
    }

    drawAtRest();
    element.addEventListener("scroll", drawAtRest, { signal });
    return () => {
      controller.abort();
      clearTimeout(timer);
    };
  }, [density, turns]);

  useEffect(() => () => detail && URL.revokeObjectURL(detail.url), [detail]);

  if (!isNeeded || !detail) return null;
  return html`<img class="viewer-detail" src=${detail.url} alt="" style=${placed(detail.box, page)} />`;
}
