import { Button, IconButton } from "../../components/button.js";
import { DropZone } from "../../components/drop_zone.js";
import { Notice } from "../../components/notice.js";
import { counted } from "../../core/format.js";
import { href } from "../../core/router.js";
import { useShared } from "../../core/state.js";
import { html } from "../../core/ui.js";
import { forget, upload, uploads } from "./uploads.js";

export const Dismiss = ({ file }) => html`<${IconButton} icon="close" label="Dismiss" onClick=${() => forget(file)} />`;

export function FailedUpload({ file, error, retry }) {
  const action = html`<${Button} onClick=${retry}>Try again<//><${Dismiss} file=${file} />`;
  return html`<${Notice} tone="bad" action=${action}>${file.name} was not uploaded. ${error.message}<//>`;
}

function Repeated({ file, answer }) {
  const link = html`<a href=${href(`record/${answer.document_id}`)}>${answer.name}</a>`;
  return html`<${Notice} tone="info">${file.name} is already here, as ${link}. Nothing was added.<//>`;
}

export function UploadBox() {
  const all = useShared(uploads).filter((one) => !one.belongs);
  const those = (status) => all.filter((one) => one.status === status);
  const waiting = those("waiting").length;
  const repeated = those("sent").filter((one) => one.answer.is_repeat);
  const added = those("sent").length - repeated.length;
  return html`
    <${DropZone} label="Upload" hint="PDF, scans, DOCX, XML invoices, mail and ZIP" multiple onFiles=${upload}>
      Drop contracts and invoices here, or choose files
    <//>
    <div class="stack upload-outcomes" aria-live="polite">
      ${waiting > 0 && html`<${Notice} tone="info">Uploading: ${counted(waiting, "file")} to go.<//>`}
      ${!waiting && added > 0 && html`<${Notice} tone="good">Uploaded ${counted(added, "file")}.<//>`}
      ${repeated.map((one) => html`<${Repeated} ...${one} />`)}
      ${those("failed").map((one) => html`<${FailedUpload} ...${one} />`)}
    </div>
  `;
}
