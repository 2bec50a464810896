import { enclosing } from "./geometry.js";
import { rangeBetween } from "./words.js";

/** The filled cells of the service's page: each a range of words, with its `text` and `bbox`. */
export function cellsOf(page, { words, turns }) {
  const blocks = page.blocks.filter((block) => block.kind === "table");
  return page.tables.flatMap((table, index) => {
    const cells = filledCells(table, blocks[index].start, words);
    return cells.map((cell) => ({ ...cell, bbox: widened(cell, cells, turns) }));
  });
}

// A table's text has one character between any two cells: a tab or a line break.
function filledCells({ rows, spans }, start, words) {
  const cells = [];
  rows.forEach((texts, row) => {
    texts.forEach((text, column) => {
      const end = start + [...text].length;
      const range = rangeBetween(words, start, end);
      start = end + 1;
      if (!range) return;
      const bbox = enclosing(words.slice(range.first, range.last + 1).map((word) => word.bbox));
      const isMerged = spans.some((span) => span.row === row && span.column === column);
      cells.push({ ...range, text, column, bbox, isMerged });
    });
  });
  return cells;
}

/** As wide as its column, so that a click beside a short value still takes it. */
function widened(cell, cells, turns) {
  if (cell.isMerged) return cell.bbox;
  const others = cells.filter(({ column, isMerged }) => column === cell.column && !isMerged);
  const [left, top, right, bottom] = enclosing(others.map((other) => other.bbox));
  const own = cell.bbox;
  return turns % 2 ? [own[0], top, own[2], bottom] : [left, own[1], right, own[3]];
}
