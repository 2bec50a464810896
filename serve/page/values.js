// From a record's values to text, and from what a reviewer types to a value.

export function title(name) {
  return name
    .replaceAll("_", " ")
    .replace(/^./, (letter) => letter.toUpperCase())
    .replace(/\b(iban|po|id)\b/gi, (word) => word.toUpperCase());
}

export const percent = (share) => `${Math.round(100 * share)}%`;

export function formatMoney(amount, currency) {
  if (amount == null) return "";
  const digits = { minimumFractionDigits: 2, maximumFractionDigits: 6 };
  return `${Number(amount).toLocaleString("en", digits)} ${currency ?? ""}`.trim();
}

// A record's own amounts have no sign.
export function negated(value) {
  if (Array.isArray(value)) return value.map(negated);
  if (value == null || typeof value !== "object") return value;
  if (typeof value.amount !== "string") {
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, negated(inner)]));
  }
  if (Number(value.amount) === 0) return value;
  const amount = value.amount.startsWith("-") ? value.amount.slice(1) : `-${value.amount}`;
  return { ...value, amount };
}

const ISO_DURATION = /^P(\d+[YMWD])+$/;
const UNITS = { Y: "year", M: "month", W: "week", D: "day" };

export function formatValue(value) {
  if (value == null) return "";
  if (Array.isArray(value)) return value.map(formatItem).join("\n");
  if (typeof value !== "object")
    return ISO_DURATION.test(value) ? formatDuration(value) : String(value);
  if (value.amount) return formatMoney(value.amount, value.currency);
  return value.formula ?? formatItem(value);
}

function formatDuration(duration) {
  const spell = ([, count, unit]) => `${count} ${UNITS[unit]}${count === "1" ? "" : "s"}`;
  return [...duration.matchAll(/(\d+)(\D)/g)].map(spell).join(" ");
}

function formatItem({ evidence, ...item }) {
  if (typeof item.line_total === "object") {
    const cells = [
      item.description,
      item.quantity,
      item.unit_price?.amount,
      item.line_total.amount,
    ];
    return cells.map((cell) => cell ?? "").join(" | ");
  }
  if (item.rate) return `${item.rate}% | ${item.amount.amount}`;
  if (item.name != null) return item.name;
  if (item.type) return title(item.type);
  // A flag such as `prohibited` only repeats what the words say.
  const words = Object.values(item).filter((value) => value && value !== true);
  return words.map(formatValue).join(" · ");
}

// The reverse of `formatValue`, for the lists that can be typed.
export function parseValue(name, text) {
  const lines = text.split("\n").filter((line) => line.trim());
  const rows = lines.map((line) => line.split("|").map((cell) => cell.trim()));
  if (name === "taxes") return rows.map(([rate, amount]) => ({ rate, amount }));
  if (name === "line_items") return rows.map(parseLineItem);
  return text;
}

// Counted from the end, since a description may itself hold a bar.
function parseLineItem(cells) {
  return {
    description: cells.slice(0, -3).join(" | "),
    quantity: cells.at(-3),
    unit_price: cells.at(-2),
    line_total: cells.at(-1),
  };
}
