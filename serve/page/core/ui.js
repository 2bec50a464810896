// Whatever is put into an `html` template becomes text or an attribute. It is never parsed as HTML.
import htm from "../vendor/htm.js";
import { h } from "../vendor/preact.js";

export const html = htm.bind(h);
export { render } from "../vendor/preact.js";
export * from "../vendor/hooks.js";

/** `classes("row", isCurrent && "current")` */
export const classes = (...names) => names.filter(Boolean).join(" ");
