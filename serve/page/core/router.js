// The address, `#screen/part?name=value`, holds a screen's state, so Back, reload and links work.
// A browser never sends a fragment, so what people search for stays out of proxies' logs.
import { withQuery } from "./http.js";
import { Shared, useShared } from "./state.js";
import { useEffect } from "./ui.js";

function currentRoute() {
  const [path, ...search] = location.hash.slice(1).split("?");
  const [screen, ...parts] = path.split("/");
  const query = Object.fromEntries(new URLSearchParams(search.join("?")));
  return { path, screen, parts, query };
}

const route = new Shared(currentRoute());
addEventListener("hashchange", () => route.set(currentRoute()));

/** `{ path, screen, parts, query }` */
export const useRoute = () => useShared(route);

export const href = (path, query) => `#${withQuery(path, query)}`;

/** With `replace`, Back skips the present address. */
export function navigate(path, query, { replace = false } = {}) {
  const address = href(path, query);
  if (replace || address === location.hash) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
  route.set(currentRoute());
}

/** Changes part of the query and keeps the rest. An empty value takes its name out. */
export function setQuery(changes, options) {
  const { path, query } = route.value;
  navigate(path, { ...query, ...changes }, options);
}

/** A whole number above 0 from the address, where anything may have been typed. */
export function countIn(text) {
  return /^[1-9]\d{0,8}$/.test(text) ? Number(text) : undefined;
}

export function useTitle(title) {
  useEffect(() => {
    document.title = title ? `${title} · pagemill` : "pagemill";
  }, [title]);
}
