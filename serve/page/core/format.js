// From the service's values to text for people.

const LOCALE = "en-GB";
const ISO_DATE = /^\d{4}-\d\d-\d\d$/;
const ISO_DURATION = /^P(\d+[YMWD])+$/;
const UNITS = { Y: "year", M: "month", W: "week", D: "day" };
// Under these names a value is one of our own codes. Any other text is the document's, and stays.
const CODED = new Set(["document_type", "grounds", "relation", "type"]);
const TOTALS = new Set(["total", "amount_due"]);

const DAY = new Intl.DateTimeFormat(LOCALE, { dateStyle: "medium", timeZone: "UTC" });
const MOMENT = new Intl.DateTimeFormat(LOCALE, { dateStyle: "medium", timeStyle: "short" });

/** "vendor_tax_id" is "Vendor tax ID". */
export function label(code) {
  return code
    .replaceAll("_", " ")
    .replace(/^./, (letter) => letter.toUpperCase())
    .replace(/\b(iban|id|ip|po|vat)\b/gi, (word) => word.toUpperCase());
}

/** A record's `schema`. */
export const formatKind = (kind) => (kind === "none" ? "Other" : label(kind ?? ""));

export const formatPercent = (share) => `${Math.round(100 * share)}%`;

export const formatCount = (count) => count.toLocaleString(LOCALE);

export const counted = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

export function formatDate(text) {
  const day = new Date(text);
  return Number.isNaN(day.getTime()) ? text : DAY.format(day);
}

/** In the user's own time zone. */
export const formatTime = (text) => MOMENT.format(new Date(text));

/** An amount in a record is text, and keeps every digit. One in a listing is a number. */
export function formatMoney(amount, currency) {
  if (amount == null) return "";
  const decimals = typeof amount === "string" ? decimalsIn(amount) : decimalsOf(currency);
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  const figure = new Intl.NumberFormat(LOCALE, { ...digits, signDisplay: "negative" }).format(amount);
  return currency ? `${figure}\u00a0${currency}` : figure;
}

const decimalsIn = (amount) => Math.min(amount.split(".")[1]?.length ?? 0, 20);

function decimalsOf(currency) {
  if (!/^[A-Z]{3}$/.test(currency)) return 2;
  const format = new Intl.NumberFormat(LOCALE, { style: "currency", currency });
  return format.resolvedOptions().maximumFractionDigits;
}

function formatDuration(duration) {
  const spell = ([, count, unit]) => counted(Number(count), UNITS[unit]);
  return [...duration.matchAll(/(\d+)(\D)/g)].map(spell).join(" ");
}

const isObject = (value) => value != null && typeof value === "object" && !Array.isArray(value);

export const isMoney = (value) => isObject(value) && typeof value.amount === "string";

/** A list whose items have keys, such as an invoice's lines. */
export const isItemList = (value) => Array.isArray(value) && value.length > 0 && value.every(isObject);

/** The keys of an item that say something. */
export function filledKeys(item) {
  return Object.keys(item).filter((key) => key !== "evidence" && formatValue(item[key], key) !== "");
}

/** Any value on one line. `name` is its field's, or its key in an item. */
export function formatValue(value, name) {
  if (value == null) return "";
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (isMoney(value)) return formatMoney(value.amount, value.currency);
  if (Array.isArray(value)) {
    return value.map((item) => formatValue(item, name)).join(isItemList(value) ? "; " : ", ");
  }
  return isObject(value) ? formatItem(value) : formatText(String(value), name);
}

function formatItem(item) {
  if (item.formula) return item.formula;
  const spell = (key) => (item[key] === true ? label(key) : formatValue(item[key], key));
  return filledKeys(item)
    .filter((key) => item[key] !== false)
    .map(spell)
    .join(" · ");
}

function formatText(text, name) {
  if (CODED.has(name) && /^[a-z_]+$/.test(text)) return label(text);
  if (name === "rate" && /^[\d.]+$/.test(text)) return `${text}%`;
  if (ISO_DATE.test(text)) return formatDate(text);
  return ISO_DURATION.test(text) ? formatDuration(text) : text;
}

/** A field's or a candidate's value. An order number printed as "P30D" is not 30 days. */
export function formatField({ value, text }, name) {
  return value === text && !CODED.has(name) ? (text ?? "") : formatValue(value, name);
}

/** A record's own amounts have no sign. This gives a credit's the minus that they have in sums. */
export function signed(value, direction, name) {
  const hasItsSign = TOTALS.has(name) && value?.amount?.startsWith("-");
  if (direction !== "credit" || hasItsSign) return value;
  if (Array.isArray(value)) return value.map((item) => signed(item, direction));
  if (isMoney(value)) {
    const { amount } = value;
    return { ...value, amount: amount.startsWith("-") ? amount.slice(1) : `-${amount}` };
  }
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, inner]) => [key, signed(inner, direction)]);
  return Object.fromEntries(entries);
}
