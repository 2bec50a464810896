// The queue, and the record under review. The next one is loaded ahead, with its crops.
import { api, crop, directionOf } from "./api.js";
import { badge, directionBadge, fill, h, sum, title, toast } from "./dom.js";
import { Sitting, evidenceOf } from "./sitting.js";

async function load({ document_id, version }) {
  const item = await api(`extractions/${document_id}/review${version ? `?version=${version}` : ""}`);
  for (const name of item.flagged) evidenceOf(item.record.fields[name]).slice(0, 1).forEach((piece) => crop(piece).catch(() => {}));
  return { ...item, direction: await directionOf(item.record) };
}

function timeLeft({ review_by, is_late }) {
  const minutes = Math.abs(Math.round((new Date(review_by) - Date.now()) / 60000));
  const span = minutes < 90 ? `${minutes} min` : `${Math.round(minutes / 60)} h`;
  return is_late ? badge("late", `${span} late`) : badge("urgent", `${span} left`);
}

export async function review(root, { parts, signal }) {
  const [list, main] = [h("aside"), h("main.sitting")];
  fill(root, h(".split", list, main));
  const passed = new Set();
  let queue, sitting, ahead, wanted;

  const following = () => queue.items.find((item) => item.document_id !== wanted && !passed.has(item.document_id));
  function drawQueue() {
    const entries = queue.items.map((item) =>
      h(item.document_id === wanted ? "button.entry.current" : "button.entry", { onclick: () => open(item), tabIndex: -1 },
        h("span.name", item.name),
        h("span.quiet", [sum(item.amount, item.currency), item.deadline && `by ${item.deadline}`].filter(Boolean).join(" · ") || title(item.kind)),
        directionBadge(item.direction), item.review_by ? timeLeft(item) : item.band !== "normal" && badge(item.band)));
    fill(list, h("h2", `${queue.count} to review`, queue.late > 0 && badge("late", `${queue.late} late`)), entries);
  }

  async function open(item) {
    [wanted, sitting] = [item?.document_id, null];
    drawQueue();
    if (!item) return fill(main, h(".empty", h("h1", "Nothing left to review"), h("p.quiet", "Records that need a person appear here.")));
    const loaded = await (ahead?.id === wanted ? ahead.loading.catch(() => load(item)) : load(item));
    if (wanted !== item.document_id) return;
    sitting = new Sitting(main, loaded, { next, again: () => ((ahead = null), open(item)) });
    const after = following();
    ahead = after && { id: after.document_id, loading: load(after) };
    ahead?.loading.catch(() => {});
  }

  async function next(message) {
    if (message) toast(message);
    passed.add(wanted);
    const known = following();
    if (known) await open(known);
    queue = await api("review/queue?limit=200");
    known ? drawQueue() : await open(following());
  }

  addEventListener("keydown", (event) => sitting?.press(event), { signal });
  queue = await api("review/queue?limit=200");
  await open(parts[0] ? { document_id: parts[0] } : queue.items[0]);
}
