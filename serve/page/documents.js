// The list of documents with its upload box, and one record over its document.
import { api, directionOf } from "./api.js";
import { badge, directionBadge, fill, h, negated, shown, sum, table, title, toast } from "./dom.js";
import { Viewer } from "./viewer.js";

const PAGE_SIZE = 100;

export async function documents(root, { me, parts, signal }) {
  const [list, offset] = [h("div"), Number(parts[0]) || 0];
  let timer;
  async function refresh() {
    const found = await api(`documents?limit=${PAGE_SIZE}&offset=${offset}`);
    const rows = found.map((one) => [
      h("a", { href: `#record/${one.document_id}` }, one.name, one.parent_id && `, from page ${one.first_page}`),
      badge(one.status), title(one.kind ?? ""), one.page_count || "", [sum(one.amount, one.currency), " ", directionBadge(one.direction)], new Date(one.received_at).toLocaleString(),
    ]);
    const older = found.length === PAGE_SIZE && h("p", h("a", { href: `#documents/${offset + PAGE_SIZE}` }, "Older"));
    fill(list, rows.length ? h(".card", table(["Name", "Status", "Kind", "Pages", "Amount", "Received"], rows)) : h("p.quiet", "No documents yet."), older);
    clearTimeout(timer);
    if (!signal.aborted && found.some((one) => one.status === "processing")) timer = setTimeout(refresh, 700);
  }

  async function upload(files) {
    for (const file of files) {
      const body = new FormData();
      body.set("file", file);
      await api("documents", { body }).catch((error) => Promise.reject(Object.assign(error, { message: `${file.name} and those after it were not uploaded: ${error.message}` })));
      await refresh();
    }
    toast(`Uploaded ${files.length}.`);
  }

  const input = h("input", { type: "file", multiple: true, label: "Upload", onchange: () => upload([...input.files]) });
  const dropping = { ondragover: (event) => event.preventDefault(), ondrop: (event) => (event.preventDefault(), upload([...event.dataTransfer.files])) };
  const box = h("label.drop", dropping, h("b", "Drop contracts and invoices here, or choose files"), h("span.quiet", "PDF, scans, DOCX, mail and ZIP"), input);
  fill(root, h("main.narrow", h("h1", "Documents"), me.role !== "reader" && box, list));
  await refresh();
}

export async function record(root, { me, parts: [id, page], signal }) {
  const found = await api(`documents/${id}`);
  const direction = await directionOf(found);
  const signed = (value) => (direction === "credit" ? negated(value) : value);
  const viewer = new Viewer(found);
  const entries = Object.entries(found.fields).filter(([, field]) => field.status !== "not_found");
  const rows = entries.map(([name, field]) =>
    h("button.entry", { onclick: () => field.evidence[0] && viewer.show(field.evidence[0].page, field.evidence) },
      h("span.quiet", title(name), field.reviewed && " · reviewed"), field.status === "found" ? h("span.clamped", shown(signed(field.value))) : badge("needs_review", title(field.status))));
  const mayReview = ["reviewer", "admin"].includes(me.role) && ["accepted", "needs_review"].includes(found.status);
  const side = h("aside.wide", h("h2", found.name, badge(found.status), directionBadge(direction)), mayReview && h("p", h("a", { href: `#review/${id}` }, "Review this record")),
    found.issues.map((issue) => h(issue.blocking ? "p.issue" : "p.quiet", issue.message)),
    found.parts.map((part, index) => h("p", h("a", { href: `#record/${part}` }, `Part ${index + 1}`))), rows);
  fill(root, h(".split", side, viewer.element));
  addEventListener("keydown", (event) => viewer.press(event), { signal });
  await viewer.show(Number(page) || viewer.numbers[0], entries.flatMap(([name, field]) => (Array.isArray(field.value) && name !== "parties" ? [] : field.evidence)));
}
