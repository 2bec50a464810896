import { useLoaded } from "../core/loading.js";
import { html, useEffect, useRef, useState } from "../core/ui.js";
import { loadPicture } from "./pages.js";

const DPI = 48;

/** A small picture of a page, asked for once it scrolls into view. `source` has a `document_id` and a `version`. */
export function Thumbnail({ source, number }) {
  const frame = useRef();
  const [isNear, setNear] = useState(false);
  const load = (signal) => loadPicture(source, number, { dpi: DPI }, signal);
  const { data: picture, error } = useLoaded(isNear ? `${source.document_id} ${number}` : null, load);

  useEffect(() => {
    const observer = new IntersectionObserver((changes) => changes.at(-1).isIntersecting && setNear(true));
    observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  useEffect(() => () => picture && URL.revokeObjectURL(picture.src), [picture]);

  return html`
    <span ref=${frame} class="viewer-thumbnail">
      ${picture && html`<img src=${picture.src} alt="" />`}
      ${error && html`<small class="quiet">No picture</small>`}
    </span>
  `;
}
