// A page with its evidence marked. Words can be selected on it with the mouse or the arrow keys.
import { api, pagePath, picture } from "./api.js";
import { fill, h, keyed } from "./dom.js";

export class Viewer {
  constructor(record, onSelect) {
    Object.assign(this, { record, onSelect, element: h(".viewer"), numbers: record.coverage.pages.map((line) => line.page) });
  }

  async show(number, evidence = this.evidence ?? []) {
    if (!this.numbers.includes(number)) return;
    Object.assign(this, { number, evidence });
    const [page, src] = await Promise.all([api(pagePath(this.record, number)), picture(pagePath(this.record, number, "/image?"))]);
    if (number !== this.number) return;
    const own = evidence.filter((piece) => piece.page === number && piece.document_id === this.record.document_id);
    const start = own.length ? Number(own[0].span_id.split(/[:-]/)[1]) : 0;
    this.page = page;
    this.words = page.words.map((word) => this.box("word", word.bbox));
    this.anchor = this.cursor = Math.max(0, page.words.findIndex((word) => word.start >= start));
    const marks = own.map((piece) => this.box("mark", piece.bbox));
    const image = h("img", { src, alt: `Page ${number}`, draggable: false });
    const sheet = h(".sheet", image, marks, this.onSelect && this.words);
    if (this.onSelect) this.listen(sheet);
    const hint = this.onSelect && h("span.quiet", "Arrows move, Shift extends, Enter takes the words. Or drag.");
    const turning = [keyed("[", "Previous", () => this.turn(-1)), h("span", `Page ${number} of ${this.numbers.at(-1)}`), keyed("]", "Next", () => this.turn(1))];
    await image.decode();
    fill(this.element, h(".toolbar", turning, hint), h(".scroll", sheet));
    this.paint();
    marks[0]?.scrollIntoView({ block: "center" });
  }

  box(kind, [left, top, right, bottom]) {
    const [across, down] = [this.page.width, this.page.height].map((side) => (points) => `${(100 * points) / side}%`);
    return h(`.${kind}`, { style: { left: across(left), top: down(top), width: across(right - left), height: down(bottom - top) } });
  }

  listen(sheet) {
    const at = (event) => this.words.indexOf(event.target);
    let isDragging = false;
    sheet.onmousedown = (event) => at(event) >= 0 && ((isDragging = true), this.move(at(event), event.shiftKey));
    sheet.onmouseover = (event) => isDragging && at(event) >= 0 && this.move(at(event), true);
    sheet.onmouseup = () => isDragging && ((isDragging = false), this.take());
  }

  turn(step) {
    return this.show(this.number + step);
  }

  // Returns whether the key meant something here.
  press({ key, shiftKey }) {
    const moves = { ArrowLeft: () => this.cursor - 1, ArrowRight: () => this.cursor + 1, ArrowUp: () => this.nearest(-1), ArrowDown: () => this.nearest(1) };
    const turns = { "[": -1, "]": 1, PageUp: -1, PageDown: 1 };
    if (key in turns) this.turn(turns[key]);
    else if (!this.onSelect || !this.words?.length) return false;
    else if (key in moves) this.move(moves[key](), shiftKey);
    else if (key === "Enter") this.take();
    else return false;
    return true;
  }

  nearest(direction) {
    const [left, top, , bottom] = this.page.words[this.cursor].bbox;
    const distances = this.page.words.map(({ bbox }) => {
      const rise = direction * (bbox[1] - top);
      return rise > (bottom - top) / 2 ? 8 * rise + Math.abs(bbox[0] - left) : Infinity;
    });
    const least = distances.reduce((one, other) => Math.min(one, other));
    return least < Infinity ? distances.indexOf(least) : this.cursor;
  }

  move(index, extend) {
    this.cursor = Math.min(Math.max(index, 0), this.words.length - 1);
    if (!extend) this.anchor = this.cursor;
    this.paint();
    this.words[this.cursor].scrollIntoView({ block: "nearest" });
  }

  get range() {
    return [Math.min(this.anchor, this.cursor), Math.max(this.anchor, this.cursor)];
  }

  paint() {
    const [first, last] = this.range;
    this.words.forEach((word, index) => word.classList.toggle("selected", first <= index && index <= last));
  }

  // Offsets count code points, as the service's do.
  take() {
    const [first, last] = this.range.map((index) => this.page.words[index]);
    const end = last.start + [...last.text].length;
    this.onSelect({ page: this.number, span_id: `${this.number}:${first.start}-${end}`, quotation: [...this.page.text].slice(first.start, end).join("") });
  }
}
