// Text goes into the page only through `h`, which makes text nodes. Nothing here or elsewhere parses HTML.
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes.filter(Boolean));
  if (children[0]?.constructor === Object) {
    const { style, label, ...properties } = children.shift();
    Object.assign(element, properties);
    Object.assign(element.style, style);
    if (label) element.ariaLabel = label;
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

let toastTimer;
export function toast(message, isError = false) {
  const element = Object.assign(document.querySelector("#toast"), { textContent: message, hidden: false });
  element.className = isError ? "error" : "";
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.hidden = true), isError ? 8000 : 2500);
}

export const title = (name) =>
  name.replaceAll("_", " ").replace(/^./, (letter) => letter.toUpperCase()).replace(/\b(iban|po|id)\b/gi, (word) => word.toUpperCase());
export const badge = (kind, text = title(kind)) => h(`span.badge.${kind}`, text);
const NO_BILL = { credit: "Credit", refund: "Refund", not_payable: "Not payable", unsettled: "Bill or credit?" };
export const directionBadge = (direction) => NO_BILL[direction] && badge("audit", NO_BILL[direction]);
export const keyed = (key, text, onclick) => h("button", { type: "button", onclick }, text, h("kbd", key));
export const sum = (amount, currency) =>
  amount == null ? "" : `${Number(amount).toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 6 })} ${currency ?? ""}`.trim();

export function table(columns, rows) {
  const head = h("thead", h("tr", columns.map((name) => h("th", name))));
  return h("table", head, h("tbody", rows.map((cells) => h("tr", cells.map((cell) => h("td", cell))))));
}

// A record's own amounts have no sign.
export function negated(value) {
  if (Array.isArray(value)) return value.map(negated);
  if (value == null || typeof value !== "object") return value;
  if (typeof value.amount !== "string") return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, negated(inner)]));
  if (Number(value.amount) === 0) return value;
  return { ...value, amount: value.amount.startsWith("-") ? value.amount.slice(1) : `-${value.amount}` };
}

const UNITS = { Y: "year", M: "month", W: "week", D: "day" };
export function shown(value) {
  if (value == null) return "";
  if (Array.isArray(value)) return value.map(shownItem).join("\n");
  if (typeof value === "object") return value.amount ? sum(value.amount, value.currency) : (value.formula ?? shownItem(value));
  if (!/^P(\d+[YMWD])+$/.test(value)) return String(value);
  return value.slice(1).replace(/(\d+)(\D)/g, (_, count, unit) => `${count} ${UNITS[unit]}${count === "1" ? "" : "s"} `).trim();
}

function shownItem({ evidence, ...item }) {
  if (typeof item.line_total === "object") return [item.description, item.quantity, item.unit_price?.amount, item.line_total.amount].map((cell) => cell ?? "").join(" | ");
  if (item.rate) return `${item.rate}% | ${item.amount.amount}`;
  return item.name ?? (item.type ? title(item.type) : Object.values(item).filter(Boolean).map(shown).join(" · "));
}

// The reverse of `shown`, for the lists that can be typed.
export function typed(name, text) {
  const rows = text.split("\n").filter((row) => row.trim()).map((row) => row.split("|").map((cell) => cell.trim()));
  if (name === "taxes") return rows.map(([rate, amount]) => ({ rate, amount }));
  if (name !== "line_items") return text;
  return rows.map((cells) => ({ description: cells.slice(0, -3).join(" | "), quantity: cells.at(-3), unit_price: cells.at(-2), line_total: cells.at(-1) }));
}
