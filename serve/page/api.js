// The token lives in this tab only, and travels only in a header, so no other site can act with it.
export const session = {
  get token() { return sessionStorage.getItem("token"); },
  set token(token) { token ? sessionStorage.setItem("token", token) : sessionStorage.removeItem("token"); },
};

async function send(path, { body, method = body ? "POST" : "GET" } = {}) {
  const headers = { Authorization: `Bearer ${session.token}` };
  if (body && !(body instanceof FormData)) [headers["Content-Type"], body] = ["application/json", JSON.stringify(body)];
  const response = await fetch(path, { method, headers, body });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({ message: response.statusText }));
  throw Object.assign(new Error(problem.message), { status: response.status });
}

export const api = async (path, options) => (await send(path, options)).json();
export const pagePath = ({ document_id, version }, page, rest = "?") => `documents/${document_id}/pages/${page}${rest}version=${version}`;

const MOST_PICTURES = 200;
const pictures = new Map();
export function picture(path) {
  if (!pictures.has(path)) {
    const loading = send(path).then(async (response) => URL.createObjectURL(await response.blob()));
    loading.catch(() => pictures.delete(path));
    pictures.set(path, loading);
    const [oldest] = pictures.keys();
    if (pictures.size > MOST_PICTURES) pictures.get(oldest).then(URL.revokeObjectURL), pictures.delete(oldest);
  }
  return pictures.get(path);
}

export const crop = (evidence) => picture(pagePath(evidence, evidence.page, `/crop?bbox=${evidence.bbox}&`));

// Whether a record is a bill, a credit or neither, as the server judges it.
export async function directionOf({ document_id, version }) {
  const versions = await api(`documents/${document_id}/versions`);
  return versions.find((one) => one.version === version)?.direction;
}
