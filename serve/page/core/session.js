// The token lives in this tab only, and travels only in a header, so no other site can act with it.
import { send } from "./http.js";
import { Shared } from "./state.js";

const ROLES = ["reader", "submitter", "reviewer", "admin"]; // each may do all that those before it may
const TOKEN = /pm_[0-9a-f]{8}_[0-9a-f]{64}/;

/** `status` is `starting`, `signed_out`, `signed_in` or `expired`. `me` is what `GET /me` says. */
export const session = new Shared({ status: "starting" });

export const hasRole = (role) => ROLES.indexOf(session.value.me.role) >= ROLES.indexOf(role);

/** Mail and chat wrap a token in quotes, break it over lines and slip in invisible characters. */
function tokenIn(pasted) {
  const [token] = pasted.replace(/[\s\p{Cf}]/gu, "").match(TOKEN) ?? [];
  if (token) return token;
  throw new Error("That token is not valid. A token starts with pm_ and has 76 characters.");
}

export async function signIn(pasted) {
  const token = tokenIn(pasted);
  const me = await send(token, "me").catch((error) => {
    if (error.status !== 401) throw error;
    throw new Error("That token is not valid. It is unknown here, or has been revoked.");
  });
  // Requests that wait for this token must not go to another tenant.
  const tenant = session.value.me?.tenant ?? me.tenant;
  if (tenant !== me.tenant) throw new Error(`That token is not for ${tenant}. Sign out to use it.`);
  sessionStorage.setItem("token", token);
  session.set({ status: "signed_in", token, me });
}

/** Signs in with the token that this tab had before a reload. */
export async function resume() {
  const token = sessionStorage.getItem("token");
  try {
    if (token) await signIn(token);
    else session.set({ status: "signed_out" });
  } catch (error) {
    session.set({ status: "signed_out", error });
  }
}

/** Loading the page anew drops every record and picture that it holds. */
export function signOut() {
  sessionStorage.removeItem("token");
  history.replaceState(null, "", location.pathname);
  location.reload();
}

/** Resolves once the user has signed in with another token than the one that was refused. */
export function renewed(refusedToken) {
  if (session.value.token !== refusedToken) return Promise.resolve();
  session.set({ ...session.value, status: "expired" });
  return new Promise((resolve) => {
    const stop = session.listen(({ status }) => {
      if (status !== "signed_in") return;
      stop();
      resolve();
    });
  });
}
