// The queue, and the record under review. The next one is loaded ahead, with its crops.
import { api, crop, directionOf } from "./api.js";
import { badge, directionBadge, fill, h, toast } from "./dom.js";
import { evidenceOf } from "./field_card.js";
import { RecordReview } from "./record_review.js";
import { formatMoney, title } from "./values.js";

const loadQueue = () => api("review/queue?limit=200");
const ignore = () => {}; // what fails to load ahead is asked for again when it is needed

async function load({ document_id, version }) {
  const query = version ? `?version=${version}` : "";
  const item = await api(`extractions/${document_id}/review${query}`);
  for (const name of item.flagged) {
    const [first] = evidenceOf(item.record.fields[name]);
    if (first) crop(first).catch(ignore);
  }
  return { ...item, direction: await directionOf(item.record) };
}

function urgencyBadge({ review_by, is_late, band }) {
  if (!review_by) return band !== "normal" && badge(band);
  const minutes = Math.abs(Math.round((new Date(review_by) - Date.now()) / 60000));
  const span = minutes < 90 ? `${minutes} min` : `${Math.round(minutes / 60)} h`;
  return is_late ? badge("late", `${span} late`) : badge("urgent", `${span} left`);
}

function queueEntry(item, isCurrent, onclick) {
  const facts = [formatMoney(item.amount, item.currency), item.deadline && `by ${item.deadline}`];
  const summary = facts.filter(Boolean).join(" · ") || title(item.kind);
  return h(
    isCurrent ? "button.entry.current" : "button.entry",
    { onclick, tabIndex: -1 },
    h("span.name", item.name),
    h("span.quiet", summary),
    directionBadge(item.direction),
    urgencyBadge(item),
  );
}

function emptyNotice() {
  return h(
    ".empty",
    h("h1", "Nothing left to review"),
    h("p.quiet", "Records that need a person appear here."),
  );
}

export async function review(root, { parts: [requestedId], signal }) {
  const list = h("aside");
  const main = h("main.record-review");
  fill(root, h(".split", list, main));
  const visited = new Set();
  let queue;
  let currentId;
  let recordReview;
  let prefetched;

  function nextItem() {
    return queue.items.find(({ document_id: id }) => id !== currentId && !visited.has(id));
  }

  function drawQueue() {
    const entries = queue.items.map((item) =>
      queueEntry(item, item.document_id === currentId, () => open(item)),
    );
    const late = queue.late > 0 && badge("late", `${queue.late} late`);
    fill(list, h("h2", `${queue.count} to review`, late), entries);
  }

  function prefetch(item) {
    prefetched = item && { id: item.document_id, loading: load(item) };
    prefetched?.loading.catch(ignore);
  }

  function prefetchedOrLoad(item) {
    if (prefetched?.id !== item.document_id) return load(item);
    return prefetched.loading.catch(() => load(item));
  }

  async function open(item) {
    currentId = item?.document_id;
    recordReview = null;
    drawQueue();
    if (!item) return fill(main, emptyNotice());
    const loaded = await prefetchedOrLoad(item);
    if (currentId !== item.document_id) return; // another was opened meanwhile
    recordReview = new RecordReview(main, loaded, { next, reload: () => reload(item) });
    prefetch(nextItem());
  }

  function reload(item) {
    prefetched = null;
    return open(item);
  }

  async function next(message) {
    if (message) toast(message);
    visited.add(currentId);
    const known = nextItem();
    if (known) await open(known);
    queue = await loadQueue();
    if (known) drawQueue();
    else await open(nextItem());
  }

  addEventListener("keydown", (event) => recordReview?.press(event), { signal });
  queue = await loadQueue();
  await open(requestedId ? { document_id: requestedId } : queue.items[0]);
}
