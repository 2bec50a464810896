// Files on their way to the service, one after another. They go on while the user is elsewhere.
import { toast } from "../../components/toasts.js";
import { api } from "../../core/api.js";
import { newId } from "../../core/http.js";
import { navigate } from "../../core/router.js";
import { Shared } from "../../core/state.js";

/**
 * Each is `{ file, belongs, status }`: `waiting`, `sent` with the service's `answer`, or `failed` with an
 * `error`. `belongs` is `{ relation, agreementId }`, for an amendment or an exhibit.
 */
export const uploads = new Shared([]);
let lastInLine = Promise.resolve();

const isWaiting = (upload) => upload.status === "waiting";

function settle(file, outcome) {
  uploads.set(uploads.value.map((one) => (one.file === file ? { ...one, ...outcome } : one)));
}

async function send(request) {
  const { file, belongs, requestId } = request;
  const body = new FormData();
  body.set("file", file);
  body.set("request_id", requestId);
  if (belongs) body.set(belongs.relation, belongs.agreementId);
  try {
    settle(file, { status: "sent", answer: await api("documents", { body }) });
  } catch (error) {
    settle(file, { status: "failed", error, retry: () => enqueue(request) });
    const home = belongs ? `record/${belongs.agreementId}` : "documents";
    if (location.hash.startsWith(`#${home}`)) return; // it shows there
    toast(`${file.name} was not uploaded.`, { isError: true, action: { label: "Show", run: () => navigate(home) } });
  }
}

// A second try has the first one's id, so a file whose answer was lost does not arrive twice.
function enqueue(request) {
  const others = uploads.value.filter((one) => one.file !== request.file);
  uploads.set([...others, { ...request, status: "waiting" }]);
  lastInLine = lastInLine.then(() => send(request));
}

export function upload(files, belongs) {
  if (!uploads.value.some(isWaiting)) {
    uploads.set(uploads.value.filter((one) => one.status === "failed" || one.belongs));
  }
  for (const file of files) enqueue({ file, belongs, requestId: newId() });
}

export const forget = (file) => uploads.set(uploads.value.filter((one) => one.file !== file));

addEventListener("beforeunload", (event) => {
  if (uploads.value.some(isWaiting)) event.preventDefault();
});
