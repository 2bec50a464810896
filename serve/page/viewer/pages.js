// Pages, each with its picture and its words, loaded once and kept for a while.
import { api } from "../core/api.js";
import { useLoaded } from "../core/loading.js";
import { cellsOf } from "./cells.js";
import { pageText } from "./words.js";

const MOST_KEPT = 40;
const MOST_AHEAD = 3; // pages of one record
const PIXELS_A_POINT = 2; // of the service's usual picture

const kept = new Map(); // { loading, page }, the one used longest ago first

const pathOf = ({ document_id }, number) => `documents/${document_id}/pages/${number}`;

// A new revision keeps its pages, unless another reader has read them again.
function keyOf(record, number) {
  const readers = Object.keys(record.provenance?.page_readers ?? {});
  return [record.document_id, record.version, number, ...readers].join(" ");
}

/** An <img> cannot send the token. This one is decoded, and its `src` is the caller's to revoke. */
export async function loadPicture(source, number, query, signal) {
  const options = { query: { ...query, version: source.version }, as: "blob", signal };
  const image = new Image();
  image.src = URL.createObjectURL(await api(`${pathOf(source, number)}/image`, options));
  await image.decode();
  return image;
}

async function fetchPage(record, number) {
  const { document_id, version } = record;
  const [page, picture] = await Promise.all([
    api(pathOf(record, number), { query: { version } }),
    loadPicture(record, number),
  ]);
  // A page that could not be read has no size of its own.
  const size = {
    width: page.width || picture.naturalWidth / PIXELS_A_POINT,
    height: page.height || picture.naturalHeight / PIXELS_A_POINT,
  };
  const text = pageText(page, size);
  return { document_id, version, number, picture, ...size, ...text, cells: cellsOf(page, text) };
}

function loadPage(record, number) {
  const key = keyOf(record, number);
  const entry = kept.get(key) ?? newEntry(key, fetchPage(record, number));
  kept.delete(key);
  kept.set(key, entry);
  if (kept.size > MOST_KEPT) {
    const [[oldestKey, oldest]] = kept;
    kept.delete(oldestKey);
    if (oldest.page) URL.revokeObjectURL(oldest.page.picture.src);
  }
  return entry.loading;
}

// What fails is forgotten, and so is asked for again when it is next needed.
function newEntry(key, loading) {
  const entry = { loading };
  loading.then(
    (page) => (entry.page = page),
    () => kept.delete(key),
  );
  return entry;
}

/** As `useLoaded`. A page that was loaded ahead is there in the first render. */
export function usePage(record, number) {
  const key = keyOf(record, number);
  return useLoaded(key, () => loadPage(record, number), { initial: kept.get(key)?.page });
}

export const pageNumbers = (record) => record.coverage.pages.map((line) => line.page);

/** Evidence may also lie in another document, such as an exhibit. */
export function liesIn(record, { document_id = record.document_id, page }) {
  return document_id === record.document_id && pageNumbers(record).includes(page);
}

/** Loads ahead the pages that this evidence lies on, or else the first. It never fails. */
export function preload(record, evidence = []) {
  const cited = evidence.filter((piece) => liesIn(record, piece)).map((piece) => piece.page);
  const numbers = cited.length ? [...new Set(cited)] : pageNumbers(record).slice(0, 1);
  return Promise.allSettled(numbers.slice(0, MOST_AHEAD).map((number) => loadPage(record, number)));
}
