// What becomes of the amendments and exhibits that were uploaded to an agreement.
import { Notice } from "../../components/notice.js";
import { useApi } from "../../core/loading.js";
import { href } from "../../core/router.js";
import { useShared } from "../../core/state.js";
import { html, useEffect } from "../../core/ui.js";
import { Dismiss, FailedUpload } from "../documents/upload_box.js";
import { forget, uploads } from "../documents/uploads.js";
import { isUsable } from "./loading.js";

const isProcessing = (record) => record.status === "processing";

export function MemberUploads({ agreementId, onRead }) {
  function outcome(one) {
    if (one.status === "failed") return html`<${FailedUpload} key=${one.requestId} ...${one} />`;
    if (one.answer?.document_id === agreementId) return html`<${Itself} key=${one.requestId} file=${one.file} />`;
    if (one.status === "sent") return html`<${Reading} key=${one.requestId} ...${one} onRead=${onRead} />`;
    return html`<${Notice} key=${one.requestId} tone="info">Uploading ${one.file.name}.<//>`;
  }

  const own = useShared(uploads).filter((one) => one.belongs?.agreementId === agreementId);
  return html`<div class="stack upload-outcomes" aria-live="polite">${own.map(outcome)}</div>`;
}

function Itself({ file }) {
  const dismiss = html`<${Dismiss} file=${file} />`;
  return html`<${Notice} tone="warning" action=${dismiss}>${file.name} is the agreement itself. Nothing was added.<//>`;
}

/** One that was read well is then in the family's list, and needs no notice. */
function Reading({ file, answer: { document_id, version }, onRead }) {
  const { data: record, error } = useApi(
    `documents/${document_id}/extractions/${version}`,
    {},
    { pollWhile: isProcessing },
  );
  const isRead = Boolean(record) && !isProcessing(record);
  useEffect(() => {
    if (!isRead) return;
    onRead();
    if (isUsable(record)) forget(file);
  }, [isRead]);

  const dismiss = html`<${Dismiss} file=${file} />`;
  if (error) return html`<${Notice} tone="bad" action=${dismiss}>${file.name}: ${error.message}<//>`;
  if (!isRead || isUsable(record)) return html`<${Notice} tone="info">Reading ${file.name}.<//>`;
  const link = html`<a href=${href(`record/${document_id}`)}>${file.name}</a>`;
  if (record.status === "split") {
    return html`<${Notice} tone="warning" action=${dismiss}>${link} holds several documents. Check which are listed here.<//>`;
  }
  return html`<${Notice} tone="bad" action=${dismiss}>${link} could not be read. ${record.issues[0]?.message}<//>`;
}
