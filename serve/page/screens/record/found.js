// A search hit's words in a record's address: `found=PAGE_BOX_BOX`, with commas between a box's edges.

export function foundQuery({ page, boxes }) {
  if (!page) return {};
  return { page, found: [page, ...boxes.map((box) => box.map(Math.round).join(","))].join("_") };
}

/** As the viewer takes it. */
export function foundIn({ found }) {
  if (!found) return undefined;
  const [page, ...boxes] = found.split("_");
  return { page: Number(page), boxes: boxes.map((box) => box.split(",").map(Number)) };
}
