import { api } from "./api.js";
import { fill, h, table, title } from "./dom.js";

const percent = (share) => `${Math.round(100 * share)}%`;
const tile = (figure, meaning) => h(".card.tile", h("b", figure ?? "—"), h("span.quiet", meaning));

export async function dashboard(root) {
  const figures = await api("dashboard");
  const tiles = [
    tile(figures.reviews, "reviews"),
    tile(figures.median_review_seconds?.toFixed(0).concat(" s"), "median time a review"),
    tile(figures.audited ? `${figures.escaped_errors} of ${figures.audited}` : null, "audited records had an error"),
    tile(figures.cost_per_accepted_record?.toPrecision(2), "cost for each accepted record"),
  ];
  const warnings = figures.vendor_warnings.map(({ vendor, recent, before }) =>
    h("p.issue", `${percent(recent)} of this week's invoices from ${vendor} were corrected, up from ${percent(before)}.`));
  const rows = figures.kinds.map(({ kind, documents, sent_to_review, accepted }) =>
    [title(kind), documents, accepted, [h("meter", { value: sent_to_review / documents }), percent(sent_to_review / documents)]]);
  fill(root, h("main.narrow", h("h1", "Dashboard"), warnings, h(".tiles", tiles), h(".card", table(["Kind", "Documents", "Accepted", "Review rate"], rows))));
}
