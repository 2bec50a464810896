// A page with its evidence marked. Words can be selected on it with the mouse or the arrow keys.
import { pageImage, pageWords } from "./api.js";
import { fill, h, keyButton } from "./dom.js";

const PAGE_TURNS = { "[": -1, "]": 1, PageUp: -1, PageDown: 1 };

// A span's id is "page:start-end".
const startOf = (evidence) => Number(evidence.span_id.split(/[:-]/)[1]);

export class Viewer {
  constructor(record, onSelect) {
    this.record = record;
    this.onSelect = onSelect;
    this.element = h(".viewer");
    this.pageNumbers = record.coverage.pages.map((line) => line.page);
  }

  async show(number, evidence = this.evidence ?? []) {
    if (!this.pageNumbers.includes(number)) return;
    this.number = number;
    this.evidence = evidence;
    const [page, src] = await Promise.all([
      pageWords(this.record, number),
      pageImage(this.record, number),
    ]);
    if (number !== this.number) return; // the page was turned meanwhile

    const onPage = evidence.filter(
      (piece) => piece.page === number && piece.document_id === this.record.document_id,
    );
    const start = onPage.length ? startOf(onPage[0]) : 0;
    const firstWord = page.words.findIndex((word) => word.start >= start);
    this.page = page;
    this.words = page.words.map((word) => this.box("word", word.bbox));
    this.cursor = Math.max(0, firstWord);
    this.anchor = this.cursor;

    const marks = onPage.map((piece) => this.box("mark", piece.bbox));
    const image = h("img", { src, alt: `Page ${number}`, draggable: false });
    const sheet = h(".sheet", image, marks, this.onSelect && this.words);
    if (this.onSelect) this.selectByMouse(sheet);
    await image.decode();
    fill(this.element, this.toolbar(number), h(".scroll", sheet));
    this.paint();
    marks[0]?.scrollIntoView({ block: "center" });
  }

  toolbar(number) {
    const hint = "Arrows move, Shift extends, Enter takes the words. Or drag.";
    return h(
      ".toolbar",
      keyButton("[", "Previous", () => this.turn(-1)),
      h("span", `Page ${number} of ${this.pageNumbers.at(-1)}`),
      keyButton("]", "Next", () => this.turn(1)),
      this.onSelect && h("span.quiet", hint),
    );
  }

  box(kind, [left, top, right, bottom]) {
    const across = (points) => `${(100 * points) / this.page.width}%`;
    const down = (points) => `${(100 * points) / this.page.height}%`;
    const style = {
      left: across(left),
      top: down(top),
      width: across(right - left),
      height: down(bottom - top),
    };
    return h(`.${kind}`, { style });
  }

  selectByMouse(sheet) {
    let isDragging = false;
    sheet.onmousedown = (event) => {
      const index = this.words.indexOf(event.target);
      if (index < 0) return event.preventDefault();
      isDragging = true;
      this.move(index, event.shiftKey);
    };
    sheet.onmouseover = (event) => {
      if (!isDragging) return;
      const index = this.words.indexOf(event.target);
      if (index >= 0) this.move(index, true);
    };
    sheet.onmouseup = () => {
      if (!isDragging) return;
      isDragging = false;
      this.take();
    };
  }

  turn(step) {
    return this.show(this.number + step);
  }

  // Returns whether the key meant something here.
  press({ key, shiftKey }) {
    const moves = {
      ArrowLeft: () => this.cursor - 1,
      ArrowRight: () => this.cursor + 1,
      ArrowUp: () => this.nearest(-1),
      ArrowDown: () => this.nearest(1),
    };
    if (key in PAGE_TURNS) this.turn(PAGE_TURNS[key]);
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
    this.words.forEach((word, index) =>
      word.classList.toggle("selected", first <= index && index <= last),
    );
  }

  // Offsets count code points, as the service's do.
  take() {
    const [first, last] = this.range.map((index) => this.page.words[index]);
    const end = last.start + [...last.text].length;
    const quotation = [...this.page.text].slice(first.start, end).join("");
    const span_id = `${this.number}:${first.start}-${end}`;
    this.onSelect({ page: this.number, span_id, quotation });
  }
}
