// Files on their way to the service, one after another. They go on while the user is elsewhere.
import { toast } from "../../components/toasts.js";
import { api } from "../../core/api.js";
import { navigate } from "../../core/router.js";
import { Shared } from "../../core/state.js";

/** Each is `{ file, status }`: `waiting`, `sent`, `repeated` with a `record`, or `failed` with an `error`. */
export const uploads = new Shared([]);
let lastInLine = Promise.resolve();

const isWaiting = (upload) => upload.status === "waiting";

function settle(file, outcome) {
  uploads.set(uploads.value.map((one) => (one.file === file ? { file, ...outcome } : one)));
}

async function send(file, requestId) {
  const body = new FormData();
  body.set("file", file);
  body.set("request_id", requestId);
  try {
    const { document_id } = await api("documents", { body });
    const record = await api(`documents/${document_id}`);
    settle(file, { status: record.sources.length > 1 ? "repeated" : "sent", record });
  } catch (error) {
    settle(file, { status: "failed", error, retry: () => enqueue(file, requestId) });
    if (document.querySelector(".upload-outcomes")) return; // it shows there
    const action = { label: "Show", run: () => navigate("documents") };
    toast(`${file.name} was not uploaded.`, { isError: true, action });
  }
}

// A second try has the first one's id, so a file whose answer was lost does not arrive twice.
function enqueue(file, requestId) {
  const others = uploads.value.filter((one) => one.file !== file);
  uploads.set([...others, { file, status: "waiting" }]);
  lastInLine = lastInLine.then(() => send(file, requestId));
}

export function upload(files) {
  if (!uploads.value.some(isWaiting)) {
    uploads.set(uploads.value.filter((one) => one.status === "failed"));
  }
  for (const file of files) enqueue(file, crypto.getRandomValues(new Uint32Array(4)).join("-"));
}

export const forget = (file) => uploads.set(uploads.value.filter((one) => one.file !== file));

addEventListener("beforeunload", (event) => {
  if (uploads.value.some(isWaiting)) event.preventDefault();
});
