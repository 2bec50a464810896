// One record in the reviewer's hands: what the service says of it, the draft, and where the reviewer is.
import { Shared } from "../../../core/state.js";
import { answeredNames, changesSince, correctionsSince, emptyDraft } from "./draft.js";
import { Glance } from "./glance.js";
import * as outbox from "./outbox.js";
import * as service from "./service.js";

const SAVE_AFTER_MS = 120;
const LONGEST_CHECK_MS = 2000; // that a decision waits for, before it goes ahead unchecked

export const isWaiting = (record) => record.status === "needs_review" || record.audit;

const withDraft = (opened) => ({ ...opened, draft: opened.draft ?? emptyDraft(opened.record.revision) });

/** The field to begin at: one with an error, or the first that is still open. Null is the decision. */
export function firstField({ check, draft, flagged }) {
  const answered = draft ? answeredNames(draft) : [];
  return check?.errors[0]?.field ?? flagged.find((name) => !answered.includes(name)) ?? null;
}

export class Task extends Shared {
  #key = outbox.reserve();
  #timer = null;
  #latest = Promise.resolve(); // the last save that was asked for
  #isQueued = false;
  #isClosed = false;

  constructor(opened, { isFirst, refusal }) {
    const known = withDraft(opened);
    super({
      opened: known, // the service's last answer, whose `check` is of its own `draft`
      draft: known.draft,
      trouble: null, // why the last save failed
      field: firstField(known),
      editor: null, // "value" or "waiver"
      cell: null, // in a list, { row, column }
      steps: [], // for taking changes back, each { name, answer, move }: how it was, and at which move
      isTyping: false, // the last step is of this editor, and more keys add to it
      moves: 0, // each takes the focus to the field
      showsAll: false,
      dialog: null,
      hint: null,
    });
    this.flagged = opened.flagged; // fixed, so that no field moves while it is typed into
    this.refusal = refusal; // why it came back
    this.glance = new Glance(isFirst);
  }

  get record() {
    return this.value.opened.record;
  }

  get isSaved() {
    return changesSince(this.value.draft, this.value.opened.draft).length === 0;
  }

  /** The fields whose corrections the check does not cover yet. */
  get unchecked() {
    return correctionsSince(this.value.draft, this.value.opened.draft);
  }

  /** Not while a conflict is open, since the draft's rows may be those of another revision. */
  get isEditable() {
    const { check } = this.value.opened;
    return Boolean(check) && !check.conflict;
  }

  update(changes) {
    this.set({ ...this.value, ...changes });
  }

  change(draft, changes) {
    this.update({ draft, hint: null, ...changes });
    this.#timer ??= setTimeout(() => this.sync(), SAVE_AFTER_MS);
    outbox.put(this.#key, { record: this.record, draft });
  }

  /** Whether the present key or click may confirm or decide. If not, the reviewer is told. */
  isSeen() {
    const isSeen = this.glance.admits();
    if (!isSeen) this.update({ hint: "That came before you could see this record, so it did nothing." });
    return isSeen;
  }

  /** Saves the draft, renews the claim and learns what has happened, one request at a time. It never fails. */
  sync(options) {
    clearTimeout(this.#timer);
    this.#timer = null;
    if (options || !this.#isQueued) this.#latest = this.#latest.then(() => this.#save(options));
    this.#isQueued = true;
    return this.#latest;
  }

  /** As `sync`, but a slow service is not waited for. */
  check() {
    return Promise.race([this.sync(), new Promise((resolve) => setTimeout(resolve, LONGEST_CHECK_MS))]);
  }

  async #save(options) {
    this.#isQueued = false;
    if (this.#isClosed) return;
    const { draft } = this.value;
    try {
      const opened = await service.saveDraft(this.record, draft, options);
      if (!this.#isClosed) this.#receive(opened, draft);
    } catch (trouble) {
      this.update({ trouble });
    }
  }

  #receive(opened, sent) {
    const shown = this.record;
    if (this.value.draft !== sent) {
      // More has been typed, on the revision that is shown. Its own save follows.
      if (opened.record.revision === shown.revision) this.update({ opened, trouble: null });
      return;
    }
    outbox.drop(this.#key);
    const { draft } = opened;
    const { record, forms } = draft.expected_revision === shown.revision ? this.value.opened : opened;
    if (record.revision !== shown.revision || correctionsSince(draft, sent).length) this.glance.restart();
    const field = this.value.field in record.fields ? this.value.field : null;
    this.update({ opened: { ...opened, record, forms }, draft, field, trouble: null });
  }

  /** Leaves what is unsent to the outbox: the draft, or else this `{ draft, decision }`. */
  close(decided) {
    if (decided) outbox.put(this.#key, { record: this.record, ...decided });
    this.#isClosed = true;
    return this.#latest.then(() => outbox.handOver(this.#key));
  }
}
