import { api } from "./api.js";
import { fill, h, table } from "./dom.js";
import { percent, title } from "./values.js";

const COLUMNS = ["Kind", "Documents", "Accepted", "Review rate"];

const tile = (figure, meaning) => h(".card.tile", h("b", figure ?? "—"), h("span.quiet", meaning));

function tiles(figures) {
  const escaped = figures.audited ? `${figures.escaped_errors} of ${figures.audited}` : null;
  return [
    tile(figures.reviews, "reviews"),
    tile(figures.median_review_seconds?.toFixed(0).concat(" s"), "median time a review"),
    tile(escaped, "audited records had an error"),
    tile(figures.cost_per_accepted_record?.toPrecision(2), "cost for each accepted record"),
  ];
}

function vendorWarning({ vendor, recent, before }) {
  const now = `${percent(recent)} of this week's invoices from ${vendor} were corrected`;
  return h("p.issue", `${now}, up from ${percent(before)}.`);
}

function kindRow({ kind, documents, sent_to_review, accepted }) {
  const reviewRate = sent_to_review / documents;
  const meter = [h("meter", { value: reviewRate }), percent(reviewRate)];
  return [title(kind), documents, accepted, meter];
}

export async function dashboard(root) {
  const figures = await api("dashboard");
  const warnings = figures.vendor_warnings.map(vendorWarning);
  const kinds = h(".card", table(COLUMNS, figures.kinds.map(kindRow)));
  fill(root, h("main.narrow", h("h1", "Dashboard"), warnings, h(".tiles", tiles(figures)), kinds));
}
