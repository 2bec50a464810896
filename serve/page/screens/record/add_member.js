import { Button } from "../../components/button.js";
import { Dialog } from "../../components/dialog.js";
import { DropZone } from "../../components/drop_zone.js";
import { Loaded, Problem } from "../../components/notice.js";
import { useAction } from "../../core/action.js";
import { api } from "../../core/api.js";
import { formatKind } from "../../core/format.js";
import { useLoaded, useSteady } from "../../core/loading.js";
import { html, useState } from "../../core/ui.js";
import { upload } from "../documents/uploads.js";
import { isUsable } from "./loading.js";

export const RELATIONS = { amends: "Amendment", attached_to: "Exhibit" };
const HINTS = {
  amends: "Its terms replace the agreement's from the day that it takes effect.",
  attached_to: "The agreement is read again with it, for the values that it refers to.",
};
const NEWEST = 200; // of which a part of the name is enough. Search needs whole words.
const MOST_OFFERED = 8;

export function link({ target_id, document_id, relation }) {
  return api(`documents/${target_id}/family/${document_id}`, { method: "PUT", body: { relation } });
}

export function AddMember({ family, onLinked, onClose }) {
  const [relation, setRelation] = useState("amends");
  const linking = useAction(async ({ document_id }) => {
    await link({ target_id: family.document_id, document_id, relation });
    onLinked();
    onClose();
  });

  function onFiles(files) {
    upload(files, { relation, agreementId: family.document_id });
    onClose();
  }

  const choice = ([value, title]) => html`
    <label class="inline">
      <input type="radio" name="relation" checked=${value === relation} onChange=${() => setRelation(value)} />
      ${title}
    </label>
  `;
  const taken = [family, ...family.members.filter((one) => !one.suggested)].map((one) => one.document_id);
  return html`
    <${Dialog} title=${`Add to ${family.name}`} class="add-member" onClose=${onClose}>
      <div class="row" role="radiogroup" aria-label="Add it as">${Object.entries(RELATIONS).map(choice)}</div>
      <${DropZone} label="Upload" hint=${HINTS[relation]} multiple onFiles=${onFiles}>Drop it here, or choose a file<//>
      ${linking.error && html`<${Problem} error=${linking.error} />`}
      <${Stored} taken=${taken} onChoose=${linking.run} />
    <//>
  `;
}

async function find(words, signal) {
  const hasWords = /[\p{L}\p{N}]/u.test(words);
  const [newest, hits] = await Promise.all([
    api("documents", { query: { limit: NEWEST }, signal }),
    hasWords ? api("search", { query: { q: words }, signal }) : [],
  ]);
  const named = newest.filter(({ name }) => name.toLowerCase().includes(words.toLowerCase()));
  return [...new Map([...named, ...hits].map((one) => [one.document_id, one])).values()];
}

function Stored({ taken, onChoose }) {
  const [words, setWords] = useState("");
  const found = useSteady(useLoaded(words, (signal) => find(words, signal)));

  function onSubmit(event) {
    event.preventDefault();
    setWords(new FormData(event.target).get("words").trim());
  }

  const offer = (one) => html`
    <li key=${one.document_id}>
      <div>${one.name} <small class="quiet">${formatKind(one.kind)}</small></div>
      <${Button} aria-label=${`Link ${one.name}`} onClick=${() => onChoose(one)}>Link<//>
    </li>
  `;
  function draw(documents) {
    const offered = documents.filter((one) => isUsable(one) && !taken.includes(one.document_id));
    if (!offered.length) return html`<p class="quiet">No other document was found.</p>`;
    return html`<ol class="members" aria-busy=${found.isStale}>${offered.slice(0, MOST_OFFERED).map(offer)}</ol>`;
  }

  return html`
    <h3>Or link a stored document</h3>
    <form class="search-words" onSubmit=${onSubmit}>
      <input name="words" aria-label="Its name, or words in it" placeholder="Its name, or words in it" autocomplete="off" />
      <${Button} type="submit">Find<//>
    </form>
    <${Loaded} from=${found}>${draw}<//>
  `;
}
