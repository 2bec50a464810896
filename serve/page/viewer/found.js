const ROUNDING = 1; // points, since the boxes come by way of the address

const isAt = ({ bbox }, box) => bbox.every((edge, side) => Math.abs(edge - box[side]) <= ROUNDING);

/** The words of a search hit, if it lies on this page. Those that follow each other make one range. */
export function rangesOfBoxes(page, found) {
  if (found?.page !== page.number) return [];
  const ranges = [];
  page.words.forEach((word, index) => {
    if (!found.boxes.some((box) => isAt(word, box))) return;
    if (ranges.at(-1)?.last === index - 1) ranges.at(-1).last = index;
    else ranges.push({ first: index, last: index });
  });
  return ranges;
}
