// A field's value for reading.
import { StatusBadge } from "../../components/badge.js";
import { Items } from "../../components/items.js";
import { counted, formatField, formatValue, isItemList } from "../../core/format.js";
import { html } from "../../core/ui.js";

const LONGEST_SUMMARY = 120; // characters, beyond which a list is only counted
const WITHOUT_VALUE = { not_found: "Absent", ambiguous: "Unclear" };

/** A list is a table if it `isWhole`, a number if it `isCounted`, and otherwise one line. */
export function Value({ name, field, isWhole, isCounted }) {
  if (field.status === "not_found") return html`<span class="quiet">${field.reviewed ? "Absent" : "Not found"}</span>`;
  if (field.status === "ambiguous") return html`<span class="quiet">Unclear</span>`;
  if (field.status !== "found") return html`<${StatusBadge} status=${field.status} />`;
  if (isItemList(field.value) && isWhole) return html`<${Items} name=${name} items=${field.value} />`;
  if (isItemList(field.value) && isCounted) return html`<span>${counted(field.value.length, "item")}</span>`;
  return html`<span>${summary(field, name)}</span>`;
}

export function summary(reading, name) {
  const text = formatField(reading, name) || reading.text;
  return isItemList(reading.value) && text?.length > LONGEST_SUMMARY ? counted(reading.value.length, "item") : text;
}

/** A correction that the service has not read, or could not. */
export function Typed({ name, correction: { status, value } = { status: "not_found" } }) {
  if (WITHOUT_VALUE[status]) return html`<span class="quiet">${WITHOUT_VALUE[status]}</span>`;
  if (Array.isArray(value)) return html`<span>${counted(value.length, "item")}</span>`;
  return html`<span>${typeof value === "string" ? value : formatValue(value, name)}</span>`;
}
