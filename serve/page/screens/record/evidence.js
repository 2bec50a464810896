// What is in view: a `field`, or a rule by its prefix. With it, counted from 1, one `item` of a list or one
// value that it has `replaced`, and one `piece` of that one's evidence.
import { countIn, setQuery } from "../../core/router.js";
import { html } from "../../core/ui.js";

export const RULE = "rule:";

export function inView({ field, item, replaced, piece }) {
  return { field, item: countIn(item), replaced: countIn(replaced), piece: countIn(piece) };
}

export function show({ field, item, replaced, piece }) {
  setQuery({ field, item, replaced, piece, page: null, found: null }, { replace: true });
}

/** Each piece once. A term's own document comes first, before those of the values that it follows from. */
export function evidenceOf(subject) {
  const readings = subject?.evidence?.length ? [subject] : (subject?.candidates ?? []);
  const pieces = readings.flatMap((reading) => reading.evidence);
  const distinct = new Map(pieces.map((piece) => [`${piece.document_id} ${piece.span_id}`, piece]));
  const isOwn = (piece) => piece.document_id === subject.document_id;
  return [...distinct.values()].sort((one, other) => isOwn(other) - isOwn(one));
}

/** The piece to turn to comes first. */
export function marksFor({ fields, rules }, { field = "", item, replaced, piece = 1 }) {
  let subject = field.startsWith(RULE) ? rules[field.slice(RULE.length)] : fields[field];
  if (item) subject = subject?.value?.[item - 1];
  if (replaced) subject = subject?.replaced?.[replaced - 1];
  const evidence = evidenceOf(subject);
  return [...evidence.slice(piece - 1), ...evidence.slice(0, piece - 1)];
}

export const nameOf = (id, documents) => documents.find((one) => one.document_id === id)?.name ?? "another document";

/** Of what is in view. Each leads to its place. */
export function Quotations({ subject, view: { current, documents } }) {
  function quotation(piece, index) {
    if (!piece.quotation) return null; // a value that a reviewer typed
    const page = `p. ${piece.page}`;
    const place = documents.length > 1 ? `${nameOf(piece.document_id, documents)}, ${page}` : page;
    return html`
      <button type="button" class="quotation" onClick=${() => show({ ...current, piece: index + 1 })}>
        <q>${piece.quotation}</q>
        <span class="quiet">${place}</span>
      </button>
    `;
  }

  return evidenceOf(subject).map(quotation);
}
