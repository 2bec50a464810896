import { api } from "./api.js";
import { badge, directionBadge, fill, h } from "./dom.js";

function marked({ passage, highlights }) {
  const letters = [...passage];
  const edges = [0, ...highlights.flat(), letters.length];
  const pieces = edges.slice(1).map((end, index) => letters.slice(edges[index], end).join(""));
  return pieces.map((piece, index) => (index % 2 ? h("mark", piece) : piece));
}

function hitCard(hit) {
  const link = h("a", { href: `#record/${hit.document_id}/${hit.page ?? ""}` }, hit.name);
  const place = h("span.quiet", hit.page ? `page ${hit.page}` : "fields");
  const heading = h("h3", link, badge(hit.status), directionBadge(hit.direction), place);
  return h("section.card.hit", heading, h("p", marked(hit)));
}

const input = (name, label, more) => h("input", { name, label, placeholder: label, ...more });

export function search(root) {
  const results = h("div");
  const words = input("q", "Words, or “a phrase”", { type: "search", className: "grow" });
  const filters = [
    input("party", "Party or vendor"),
    input("governing_law", "Governing law"),
    input("notice_within", "Notice due within … days", { type: "number", min: 0 }),
  ];
  const form = h("form.filters", words, h("button.primary", "Search"), h(".filters", filters));
  form.onsubmit = async (event) => {
    event.preventDefault();
    const filledIn = [...new FormData(form)].filter(([, value]) => value);
    const hits = await api(`search?${new URLSearchParams(filledIn)}`);
    fill(results, hits.length ? hits.map(hitCard) : h("p.quiet", "Nothing matches."));
  };
  fill(root, h("main.narrow", h("h1", "Search"), form, results));
  words.focus();
}
