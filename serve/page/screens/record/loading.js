import { api } from "../../core/api.js";
import { useLoaded, useSteady } from "../../core/loading.js";
import { countIn } from "../../core/router.js";
import { useRef } from "../../core/ui.js";

const REREADING_MS = 60000; // for which an agreement is watched once its family has changed

export const isUsable = ({ status }) => ["accepted", "needs_review"].includes(status);

/** `standing` is the version that tables and search go by. A newer one is still being read, or is broken. */
async function load(id, asked, as_of, signal) {
  const get = (path, query) => api(`documents/${id}${path}`, { query, signal });
  const [newest, versions] = await Promise.all([get(""), get("/versions")]);
  const standing = newest.revision ? newest.version : (versions.find(isUsable) ?? newest).version;
  const version = asked ?? standing;
  const record = version === newest.version ? newest : await get(`/extractions/${version}`);
  const family = version === standing && record.revision ? await get("/family", { as_of }) : null;
  const { direction } = versions.find((one) => one.version === version) ?? {};
  return { record, versions, standing, family, direction };
}

/** As `useLoaded`. `watch` reloads it, and goes on for a while, since a job may now read it again. */
export function useRecord(id, query) {
  const version = countIn(query.version);
  const watchedUntil = useRef(0);
  const pollWhile = ({ record, versions }) =>
    [record, ...versions].some((one) => one.status === "processing") || Date.now() < watchedUntil.current;
  const key = `${id} ${version} ${query.as_of}`;
  const loaded = useLoaded(key, (signal) => load(id, version, query.as_of, signal), { pollWhile });

  function watch() {
    watchedUntil.current = Date.now() + REREADING_MS;
    loaded.reload();
  }

  return { ...useSteady(loaded, version), watch };
}
