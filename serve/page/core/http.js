// One request to the service. Paths are relative, so that the page works behind a path prefix.

/** `code` is the service's own, or `unreachable` with a `status` of 0. */
export class ApiError extends Error {
  constructor(status, code, message, options) {
    super(message, options);
    Object.assign(this, { name: "ApiError", status, code });
  }
}

export const isAbort = (error) => error?.name === "AbortError";

// `crypto.randomUUID` is missing where the page is served over plain HTTP.
export const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Empty values are left out, and a list repeats its name. */
export function withQuery(path, query = {}) {
  const pairs = Object.entries(query)
    .flatMap(([name, value]) => [value].flat().map((one) => [name, one]))
    .filter(([, value]) => value != null && value !== "");
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

const READERS = {
  blob: (response) => response.blob(),
  json: (response) => response.json(),
  counted: async (response) => ({
    items: await response.json(),
    total: Number(response.headers.get("X-Total-Count")),
    isExact: response.headers.get("X-Total-Exact") === "true",
  }),
};

/** The answer, `as` one of the readers gives it. Throws an `ApiError`, or the signal's AbortError. */
export async function send(token, path, options = {}) {
  const { query, body, method = body ? "POST" : "GET", as = "json", ...rest } = options;
  const request = { ...rest, method, body, headers: { Authorization: `Bearer ${token}` } };
  if (body && !(body instanceof FormData)) {
    request.headers["Content-Type"] = "application/json";
    request.body = JSON.stringify(body);
  }
  let response;
  try {
    response = await fetch(withQuery(path, query), request);
    if (response.ok) return response.status === 204 ? null : await READERS[as](response);
  } catch (cause) {
    if (isAbort(cause)) throw cause;
    const message = "The service cannot be reached. Check your connection, and that it is running.";
    throw new ApiError(0, "unreachable", message, { cause });
  }
  throw await refusal(response);
}

async function refusal(response) {
  const { status } = response;
  const problem = await response.json().catch(() => null); // a proxy answers in HTML
  const message = problem?.message ?? `The service answered with status ${status}.`;
  return new ApiError(status, problem?.code ?? "bad_answer", message);
}
