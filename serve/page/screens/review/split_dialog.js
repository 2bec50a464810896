// All pages of the record's file, to say on which a document begins.
import { Button } from "../../components/button.js";
import { Notice } from "../../components/notice.js";
import { counted, formatKind, label } from "../../core/format.js";
import { html, useState } from "../../core/ui.js";
import { Thumbnail } from "../../viewer/thumbnail.js";
import { FormDialog } from "./form_dialog.js";
import { pagesText } from "./heading.js";
import { split } from "./model/deciding.js";

export function SplitDialog({ task, onClose }) {
  const [file] = useState(task.value.opened.file); // as it was seen, so that a cut made meanwhile is not overwritten
  const [starts, setStarts] = useState(() => file.parts.map((part) => part.first_page));
  const numbers = Array.from({ length: file.page_count }, (_, index) => index + 1);
  const toggle = (page) => setStarts(numbers.filter((one) => starts.includes(one) !== (one === page)));

  const endOf = (start) => starts[starts.indexOf(start) + 1] ?? file.page_count + 1;
  const stays = ({ first_page, page_count }) =>
    starts.includes(first_page) && endOf(first_page) === first_page + page_count;
  const replaced = file.parts.filter((part) => !stays(part));

  function page(number) {
    const isStart = starts.includes(number);
    return html`
      <label class="review-thumbnail" data-start=${isStart || undefined}>
        <${Thumbnail} source=${file} number=${number} />
        <span class="review-option">
          <input
            type="checkbox"
            aria-label=${`A document begins on page ${number}`}
            checked=${isStart}
            disabled=${number === 1}
            autofocus=${number === 2}
            onChange=${() => toggle(number)}
          />
          ${isStart ? `${number}: document ${starts.indexOf(number) + 1}` : number}
        </span>
      </label>
    `;
  }

  return html`
    <${FormDialog}
      title="Split or join"
      class="review-split"
      action=${`Make ${counted(starts.length, "document")}`}
      isReady=${replaced.length > 0}
      onSubmit=${() => split(task, file, starts)}
      onClose=${onClose}
    >
      <div class="row review-small">
        <p class="quiet">Tick each page on which a document begins.</p>
        <${Button} onClick=${() => setStarts([1])}>Join all<//>
        <${Button} onClick=${() => setStarts(numbers)}>One for each page<//>
      </div>
      <div class="review-thumbnails">${numbers.map(page)}</div>
      <div class="stack" aria-live="polite">
        ${replaced.filter((part) => part.status === "accepted" || part.posting).map((part) => html`<${Replaced} ...${part} />`)}
      </div>
    <//>
  `;
}

function Replaced({ first_page, page_count, kind, posting }) {
  const fate = posting ? "was posted. It is withdrawn here, but not from the books" : "was accepted, and is withdrawn";
  return html`
    <${Notice} tone="warning">${label(pagesText(first_page, page_count))}: this ${formatKind(kind).toLowerCase()} ${fate}.<//>
  `;
}
