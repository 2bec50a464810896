// A page's words. Offsets count code points, as the service's do. A range is of words: { first, last }.
import { centreOf, enclosing, turnedBox } from "./geometry.js";

const THOUSANDS = /^\d{3}(?!\d)/;
const LEADING_DIGITS = /^\D{0,3}\d{1,3}$/;

/** From the service's page. `turns` puts its text upright, and each word has its `upright` box. */
export function pageText(page, size) {
  const characters = [...(page.text ?? "")];
  const words = page.words.map((word) => ({ ...word, end: word.start + [...word.text].length }));
  words.forEach((word, index) => {
    word.gap = index ? characters.slice(words[index - 1].end, word.start).join("") : "\n";
  });
  const turns = turnsToUpright(words);
  for (const word of words) word.upright = turnedBox(word.bbox, size, turns);
  return { characters, words, turns };
}

/** Each step from a word to the next on its line votes for the way that the text runs. */
function turnsToUpright(words) {
  const votes = [0, 0, 0, 0];
  words.forEach((word, index) => {
    if (word.gap !== " ") return;
    const from = centreOf(words[index - 1].bbox);
    const to = centreOf(word.bbox);
    const advances = [to.x - from.x, from.y - to.y, from.x - to.x, to.y - from.y];
    votes[advances.indexOf(Math.max(...advances))] += 1;
  });
  return votes.indexOf(Math.max(...votes));
}

/** The words that have a character between two offsets, or null. */
export function rangeBetween(words, start, end) {
  const first = words.findIndex((word) => word.end > start);
  const last = words.findLastIndex((word) => word.start < end);
  return start < end && first >= 0 && first <= last ? { first, last } : null;
}

/** Null for evidence that quotes nothing, such as a typed value's, whose box is the whole page. */
export function rangeOfEvidence(words, { span_id }) {
  const [, start, end] = span_id.split(/[:-]/).map(Number);
  return rangeBetween(words, start, end);
}

function sharesLine(one, other) {
  const { y } = centreOf(other.upright);
  return one.upright[1] <= y && y <= one.upright[3];
}

/** A box for each line of a range. One box round it all would cover other text, or other columns. */
export function lineBoxes(words, { first, last }) {
  const lines = [];
  for (let index = first; index <= last; index++) {
    const word = words[index];
    const goesOn = index > first && !/[\n\t]/.test(word.gap) && sharesLine(words[index - 1], word);
    if (goesOn) lines.at(-1).push(word.bbox);
    else lines.push([word.bbox]);
  }
  return lines.map(enclosing);
}

/** A word, or the whole of a figure such as "12 480,00": a part would be another amount. */
export function figureAt(words, index) {
  const continues = (at) =>
    at < words.length &&
    /^[^\S\n\t]$/.test(words[at].gap) &&
    LEADING_DIGITS.test(words[at - 1].text) &&
    THOUSANDS.test(words[at].text);
  const range = { first: index, last: index };
  while (continues(range.first)) range.first--;
  while (continues(range.last + 1)) range.last++;
  return range;
}

/** The nearest word on the line above (-1) or below (1), or the same word if there is none. */
export function wordOnNextLine(words, index, direction) {
  const from = words[index];
  const { x, y } = centreOf(from.upright);
  let nearest = { index, distance: Infinity };
  words.forEach((word, other) => {
    const rise = direction * (centreOf(word.upright).y - y);
    if (rise <= 0 || sharesLine(from, word)) return;
    const aside = Math.max(word.upright[0] - x, x - word.upright[2], 0);
    const distance = 8 * rise + aside;
    if (distance < nearest.distance) nearest = { index: other, distance };
  });
  return nearest.index;
}

/** A range in the form of a record's evidence. */
export function evidenceOf(page, { first, last }) {
  const words = page.words.slice(first, last + 1);
  const { start } = words[0];
  const { end } = words.at(-1);
  return {
    document_id: page.document_id,
    version: page.version,
    page: page.number,
    span_id: `${page.number}:${start}-${end}`,
    quotation: page.characters.slice(start, end).join(""),
    bbox: enclosing(words.map((word) => word.bbox)),
  };
}
