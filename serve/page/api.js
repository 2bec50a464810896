// The token lives in this tab only, and travels only in a header, so no other site can act with it.
export const session = {
  get token() {
    return sessionStorage.getItem("token");
  },
  set token(token) {
    if (token) sessionStorage.setItem("token", token);
    else sessionStorage.removeItem("token");
  },
};

async function send(path, { body, method = body ? "POST" : "GET" } = {}) {
  const headers = { Authorization: `Bearer ${session.token}` };
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(path, { method, headers, body });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({ message: response.statusText }));
  throw Object.assign(new Error(problem.message), { status: response.status });
}

export async function api(path, options) {
  const response = await send(path, options);
  return response.json();
}

export const canReview = (me) => ["reviewer", "admin"].includes(me.role);

const pagePath = ({ document_id }, number) => `documents/${document_id}/pages/${number}`;

export function pageWords(record, number) {
  return api(`${pagePath(record, number)}?version=${record.version}`);
}

export function pageImage(record, number) {
  return cachedImage(`${pagePath(record, number)}/image?version=${record.version}`);
}

export function crop(evidence) {
  const query = `bbox=${evidence.bbox}&version=${evidence.version}`;
  return cachedImage(`${pagePath(evidence, evidence.page)}/crop?${query}`);
}

const MAX_CACHED_IMAGES = 200;
const images = new Map();

// An <img> cannot send the token, so this fetches the image and resolves to an object URL.
function cachedImage(path) {
  if (images.has(path)) return images.get(path);
  const loading = send(path).then(async (response) => URL.createObjectURL(await response.blob()));
  loading.catch(() => images.delete(path));
  images.set(path, loading);
  if (images.size > MAX_CACHED_IMAGES) {
    const [oldest] = images.keys();
    images.get(oldest).then(URL.revokeObjectURL);
    images.delete(oldest);
  }
  return loading;
}

// Whether a record is a bill, a credit or neither, as the server judges it.
export async function directionOf({ document_id, version }) {
  const versions = await api(`documents/${document_id}/versions`);
  return versions.find((one) => one.version === version)?.direction;
}
