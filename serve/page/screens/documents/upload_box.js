import { Button, IconButton } from "../../components/button.js";
import { DropZone } from "../../components/drop_zone.js";
import { Notice } from "../../components/notice.js";
import { counted, formatTime } from "../../core/format.js";
import { href } from "../../core/router.js";
import { useShared } from "../../core/state.js";
import { html } from "../../core/ui.js";
import { forget, upload, uploads } from "./uploads.js";

function Failed({ file, error, retry }) {
  const action = html`
    <${Button} onClick=${retry}>Try again<//>
    <${IconButton} icon="close" label="Dismiss" onClick=${() => forget(file)} />
  `;
  return html`<${Notice} tone="bad" action=${action}>${file.name} was not uploaded. ${error.message}<//>`;
}

function Repeated({ file, record }) {
  const link = html`<a href=${href(`record/${record.document_id}`)}>${record.name}</a>`;
  const when = formatTime(record.sources[0].received_at);
  return html`<${Notice} tone="info">${file.name} is already here: it came on ${when} as ${link}.<//>`;
}

export function UploadBox() {
  const all = useShared(uploads);
  const those = (status) => all.filter((one) => one.status === status);
  const waiting = those("waiting").length;
  const sent = those("sent").length;
  return html`
    <${DropZone} label="Upload" hint="PDF, scans, DOCX, XML invoices, mail and ZIP" multiple onFiles=${upload}>
      Drop contracts and invoices here, or choose files
    <//>
    <div class="stack upload-outcomes" aria-live="polite">
      ${waiting > 0 && html`<${Notice} tone="info">Uploading: ${counted(waiting, "file")} to go.<//>`}
      ${!waiting && sent > 0 && html`<${Notice} tone="good">Uploaded ${counted(sent, "file")}.<//>`}
      ${those("repeated").map((one) => html`<${Repeated} ...${one} />`)}
      ${those("failed").map((one) => html`<${Failed} ...${one} />`)}
    </div>
  `;
}
