// One record under review: its flagged fields, and what the reviewer has said of each so far.
import { api, crop } from "./api.js";
import { badge, directionBadge, fill, h, keyed, shown, title, toast, typed } from "./dom.js";
import { Viewer } from "./viewer.js";

export const evidenceOf = (field) => (field.evidence.length ? field.evidence : field.candidates.flatMap((one) => one.evidence));

export class Sitting {
  constructor(root, { record, flagged, surroundings, direction }, exits) {
    Object.assign(this, { root, record, flagged, surroundings, direction, exits, names: flagged, at: 0, said: new Map(), started: performance.now() });
    this.draw();
  }

  get name() {
    return this.names[this.at];
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || this.isSending) return;
    if (event.key === "Escape") return this.draw();
    if (event.target.matches("input, textarea") || (event.key === "Enter" && event.target.matches("a, button:focus-visible"))) return;
    if (this.viewer?.press(event)) return event.preventDefault();
    const field = this.name && {
      c: () => this.confirm(), e: () => this.edit(), x: () => this.say({ status: "not_found" }), u: () => this.say({ status: "ambiguous" }),
      ...Object.fromEntries(this.record.fields[this.name].candidates.slice(0, 9).map((one, index) => [index + 1, () => this.choose(one)])),
    };
    const action = {
      ...field,
      Enter: () => (this.name ? this.confirm() : this.send("accept")),
      j: () => this.go(this.at + 1), ArrowDown: () => this.go(this.at + 1), k: () => this.go(this.at - 1), ArrowUp: () => this.go(this.at - 1),
      p: () => (this.viewer ? this.draw() : this.openPage()), f: () => this.toggleAll(), s: () => this.exits.next(),
      a: () => this.send("accept"), r: () => this.ask("reject"), m: () => this.ask("request_attachment"), l: () => this.send("keep_in_review"),
    }[event.key];
    if (action) event.preventDefault(), action();
  }

  go(index) {
    this.at = Math.min(Math.max(index, 0), this.names.length);
    this.draw();
  }

  say(correction) {
    this.said.set(this.name, correction);
    this.go(this.at + 1);
  }

  confirm() {
    const { status } = this.record.fields[this.name];
    if (this.said.has(this.name)) this.go(this.at + 1);
    else if (["found", "not_found"].includes(status)) this.say("confirmed");
    else toast("There is no value to confirm. Choose one, type one, or mark it absent or unclear.", true);
  }

  choose({ value, text, evidence }) {
    this.say({ value: value ?? text, evidence });
  }

  toggleAll() {
    this.names = this.names === this.flagged ? [...new Set([...this.flagged, ...Object.keys(this.record.fields)])] : this.flagged;
    this.go(this.at);
  }

  edit(evidence) {
    this.draw();
    const { value } = this.record.fields[this.name];
    const isList = Array.isArray(value) || ["parties", "line_items", "taxes"].includes(this.name);
    const selected = evidence?.quotation.replace(/\s+/g, " ");
    const text = isList ? [shown(value), selected].filter(Boolean).join("\n") : (selected ?? shown(value));
    const input = h(isList ? "textarea" : "input", { value: text, label: title(this.name), rows: 5 });
    input.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || !input.value.trim()) return;
      event.preventDefault(), event.stopPropagation();
      this.say({ value: typed(this.name, input.value), text: input.value, evidence: evidence && !isList ? [evidence] : [] });
    };
    fill(this.root.querySelector(".field.current .value"), input, h("small.quiet", `Enter saves, Esc cancels${isList ? ", Shift+Enter starts a line" : ""}.`));
    input.focus(), input.select();
  }

  ask(decision) {
    this.draw();
    const question = decision === "reject" ? "Why is it rejected?" : "Which attachment is missing?";
    const input = h("input", { placeholder: `${question} Enter sends, Esc cancels.`, label: question });
    input.onkeydown = (event) => event.key === "Enter" && (event.stopPropagation(), this.send(decision, input.value));
    fill(this.root.querySelector("footer"), input);
    input.focus();
  }

  openPage() {
    const evidence = this.name ? evidenceOf(this.record.fields[this.name]) : [];
    this.viewer = new Viewer(this.record, this.name && ((selection) => this.edit(selection)));
    this.root.append(h(".overlay", h(".toolbar", h("b", this.name ? title(this.name) : this.record.name), keyed("Esc", "Close", () => this.draw())), this.viewer.element));
    this.viewer.show(evidence.find((piece) => piece.document_id === this.record.document_id)?.page ?? this.viewer.numbers[0], evidence);
  }

  async send(decision, note = "") {
    const entries = [...this.said];
    const body = {
      expected_revision: this.record.revision, decision, note,
      confirmed: entries.filter(([, said]) => said === "confirmed").map(([name]) => name),
      corrections: Object.fromEntries(entries.filter(([, said]) => said !== "confirmed")),
      seconds: Math.min(3600, (performance.now() - this.started) / 1000),
    };
    this.isSending = true;
    try {
      const revised = await api(`extractions/${this.record.document_id}/review?version=${this.record.version}`, { body });
      if (decision !== "accept" || revised.status === "accepted") return this.exits.next(`${revised.name}: ${title(revised.status).toLowerCase()}.`);
      toast("Saved, but it cannot be accepted yet.", true), this.exits.again();
    } catch (error) {
      if (error.status !== 409) throw error;
      toast("Someone else changed this record first. Here is their revision.", true), this.exits.again();
    } finally {
      this.isSending = false;
    }
  }

  draw() {
    const { record } = this;
    this.viewer = null;
    const general = record.issues.filter((issue) => issue.blocking && !this.names.includes(issue.field));
    const twin = record.links.find((link) => link.relation === "duplicate_of");
    const pages = record.page_range ? `pages ${record.page_range.join(" to ")}` : `${record.coverage.page_count} page${record.coverage.page_count === 1 ? "" : "s"}`;
    fill(this.root,
      h(".heading", h("h1", record.name), badge(record.audit ? "audit" : record.status), directionBadge(this.direction), h("span.quiet", `${title(record.schema)} · ${pages} · revision ${record.revision}`),
        twin && h("a", { href: `#record/${twin.document_id}` }, "See the first copy")),
      h(".fields", general.map((issue) => h("p.issue", issue.message)), this.names.map((name, index) => this.card(name, index))),
      h(this.name ? "footer" : "footer.current",
        h("button.primary", { onclick: () => this.send("accept") }, "Accept", h("kbd", this.name ? "A" : "Enter")),
        keyed("R", "Reject", () => this.ask("reject")), keyed("M", "Ask for attachment", () => this.ask("request_attachment")),
        keyed("L", "Save for later", () => this.send("keep_in_review")), keyed("S", "Skip", () => this.exits.next()),
        keyed("P", "Whole page", () => this.openPage()), keyed("F", this.names === this.flagged ? "All fields" : "Flagged only", () => this.toggleAll())));
    this.root.querySelector(".field.current")?.scrollIntoView({ block: "nearest" });
  }

  card(name, index) {
    const [field, said, around, isCurrent] = [this.record.fields[name], this.said.get(name), this.surroundings[name], index === this.at];
    const outcome = said === "confirmed" ? badge("accepted", "Confirmed") : said && badge("audit", said.status ? title(said.status) : "Corrected");
    const value = said?.value ? (said.text ?? shown(said.value)) : said?.status ? "—" : shown(field.value) || title(field.status);
    const [piece] = said?.evidence?.[0]?.bbox ? said.evidence : evidenceOf(field);
    const image = piece && h("img", { alt: piece.quotation });
    if (image) crop(piece).then((url) => (image.src = url));
    const reasons = this.record.issues.filter((issue) => issue.blocking && issue.field === name).map((issue) => issue.message.replace(`${name}: `, ""));
    return h(isCurrent ? "section.card.field.current" : "section.card.field", { onclick: () => isCurrent || this.go(index) },
      h("div",
        h("h3", title(name), outcome || (field.confidence != null && h("span.quiet", `${Math.round(100 * field.confidence)}% sure`))),
        h(".value", value), (reasons.length ? reasons : [field.reason]).map((reason) => reason && h("p.issue", reason)),
        isCurrent && h(".choices", field.candidates.slice(0, 9).map((one, number) => keyed(number + 1, shown(one.value) || one.text, () => this.choose(one)))),
        isCurrent && h(".choices",
          keyed("Enter", "Confirm", () => this.confirm()), keyed("E", "Edit", () => this.edit()),
          keyed("X", "Absent", () => this.say({ status: "not_found" })), keyed("U", "Unclear", () => this.say({ status: "ambiguous" })))),
      h("figure", image || h("p.quiet", "Nothing was found for this field. Press P to look at the pages."),
        piece && h("figcaption.quiet", `Page ${piece.page}`),
        isCurrent && around?.clause && h("blockquote", around.clause),
        isCurrent && around?.definitions.map((one) => h("blockquote", h("b", `${one.name}: `), one.text))));
  }
}
