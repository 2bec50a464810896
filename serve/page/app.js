import { api, session } from "./api.js";
import { dashboard } from "./dashboard.js";
import { documents, record } from "./documents.js";
import { fill, h, title, toast } from "./dom.js";
import { review } from "./review.js";
import { search } from "./search.js";

const [header, view] = ["header", "#view"].map((selector) => document.querySelector(selector));
const VIEWS = { review, documents, search, dashboard, record };
let me, leaving;

function signIn() {
  const input = h("input", { type: "password", label: "Token", placeholder: "pm_…", autocomplete: "current-password", required: true });
  const onsubmit = (event) => (event.preventDefault(), (session.token = input.value.trim()), show());
  const hint = h("p.quiet", "No token yet? Run ", h("code", "pagemill token create --role admin --store STORE"));
  header.hidden = true;
  fill(view, h("form.card.sign-in", { onsubmit }, h("h1.brand", "pagemill"), h("p", "Paste your token to sign in."), input, h("button.primary", "Sign in"), hint));
  input.focus();
}

async function show() {
  leaving?.abort();
  leaving = new AbortController();
  if (!session.token) return signIn();
  me ??= await api("me");
  const names = [...(["reviewer", "admin"].includes(me.role) ? ["review"] : []), "documents", "search", "dashboard"];
  const [asked, ...parts] = location.hash.slice(1).split("/");
  const name = Object.hasOwn(VIEWS, asked) ? asked : names[0];
  const tabs = names.map((own) => h(own === name ? "a.current" : "a", { href: `#${own}` }, title(own)));
  const signOut = () => ((session.token = null), location.reload());
  fill(header, h("span.brand", "pagemill"), h("nav", tabs), h("span.quiet", `${me.tenant} · ${me.role}`), h("button", { onclick: signOut }, "Sign out"));
  header.hidden = false;
  // Each view gets its own element, so one that is still loading cannot draw over the next.
  const root = h("div");
  fill(view, root);
  await VIEWS[name](root, { me, parts, signal: leaving.signal });
}

addEventListener("unhandledrejection", ({ reason }) => {
  if (reason.status === 401) [session.token, me] = [null, null], signIn();
  toast(reason.status === 401 ? "That token is not valid." : reason.message, true);
});
addEventListener("hashchange", show);
show();
