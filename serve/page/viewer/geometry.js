// Boxes are [left, top, right, bottom] in points. A turn is a quarter turn, clockwise.

export function enclosing(boxes) {
  const edges = (side) => boxes.map((box) => box[side]);
  return [Math.min(...edges(0)), Math.min(...edges(1)), Math.max(...edges(2)), Math.max(...edges(3))];
}

export const centreOf = ([left, top, right, bottom]) => ({ x: (left + right) / 2, y: (top + bottom) / 2 });

export function turnedSize({ width, height }, turns) {
  return turns % 2 ? { width: height, height: width } : { width, height };
}

/** Where a box lies once its page, of this size, has been turned. */
export function turnedBox(box, size, turns) {
  if (turns % 4 === 0) return box;
  const [left, top, right, bottom] = box;
  const once = [size.height - bottom, left, size.height - top, right];
  return turnedBox(once, turnedSize(size, 1), turns - 1);
}

/** The style that lays an element over a box, at any zoom. */
export function placed([left, top, right, bottom], { width, height }) {
  return {
    left: `${(100 * left) / width}%`,
    top: `${(100 * top) / height}%`,
    width: `${(100 * (right - left)) / width}%`,
    height: `${(100 * (bottom - top)) / height}%`,
  };
}
