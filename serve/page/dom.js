import { title } from "./values.js";

// Text goes into the page only through `h`, which makes text nodes. Nothing parses HTML.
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
  const element = document.querySelector("#toast");
  element.textContent = message;
  element.hidden = false;
  element.className = isError ? "error" : "";
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.hidden = true), isError ? 8000 : 2500);
}

export const badge = (kind, text = title(kind)) => h(`span.badge.${kind}`, text);

// An ordinary bill has no badge.
const DIRECTION_LABELS = {
  credit: "Credit",
  refund: "Refund",
  not_payable: "Not payable",
  unsettled: "Bill or credit?",
};

export function directionBadge(direction) {
  const label = DIRECTION_LABELS[direction];
  return label && badge("audit", label);
}

export function keyButton(key, text, onclick) {
  return h("button", { type: "button", onclick }, text, h("kbd", key));
}

// A failed check gives the same message for each field that it compares. It is shown once.
export function issueLines(issues) {
  const distinct = new Map(issues.map((issue) => [issue.message, issue]));
  return [...distinct.values()].map((issue) =>
    h(issue.blocking ? "p.issue" : "p.quiet", issue.message),
  );
}

export function table(columns, rows) {
  const headings = columns.map((name) => h("th", name));
  const cell = (content) => h("td", content);
  const lines = rows.map((cells) => h("tr", cells.map(cell)));
  return h("table", h("thead", h("tr", headings)), h("tbody", lines));
}
