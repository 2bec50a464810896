// Signing in, and the view that the address's fragment names.
import { api, canReview, session } from "./api.js";
import { dashboard } from "./dashboard.js";
import { documents, record } from "./documents.js";
import { fill, h, toast } from "./dom.js";
import { review } from "./review.js";
import { search } from "./search.js";
import { title } from "./values.js";

const VIEWS = { review, documents, search, dashboard, record };
const header = document.querySelector("header");
const view = document.querySelector("#view");
let me;
let viewController; // aborted when the user leaves the view

function showSignIn() {
  const input = h("input", {
    type: "password",
    label: "Token",
    placeholder: "pm_…",
    autocomplete: "current-password",
    required: true,
  });
  function onsubmit(event) {
    event.preventDefault();
    session.token = input.value.trim();
    showView();
  }
  const command = h("code", "pagemill token create --role admin --store STORE");
  const form = h(
    "form.card.sign-in",
    { onsubmit },
    h("h1.brand", "pagemill"),
    h("p", "Paste your token to sign in."),
    input,
    h("button.primary", "Sign in"),
    h("p.quiet", "No token yet? Run ", command),
  );
  header.hidden = true;
  fill(view, form);
  input.focus();
}

function signOut() {
  session.token = null;
  location.reload();
}

function drawHeader(tabs, current) {
  const links = tabs.map((tab) =>
    h(tab === current ? "a.current" : "a", { href: `#${tab}` }, title(tab)),
  );
  fill(
    header,
    h("span.brand", "pagemill"),
    h("nav", links),
    h("span.quiet", `${me.tenant} · ${me.role}`),
    h("button", { onclick: signOut }, "Sign out"),
  );
  header.hidden = false;
}

async function showView() {
  viewController?.abort();
  viewController = new AbortController();
  if (!session.token) return showSignIn();
  me ??= await api("me");
  const tabs = ["documents", "search", "dashboard"];
  if (canReview(me)) tabs.unshift("review");
  const [requested, ...parts] = location.hash.slice(1).split("/");
  const name = Object.hasOwn(VIEWS, requested) ? requested : tabs[0];
  drawHeader(tabs, name);
  // Each view gets its own element, so one that is still loading cannot draw over the next.
  const root = h("div");
  fill(view, root);
  await VIEWS[name](root, { me, parts, signal: viewController.signal });
}

function showError({ reason }) {
  if (reason.status !== 401) return toast(reason.message, true);
  session.token = null;
  me = null;
  showSignIn();
  toast("That token is not valid.", true);
}

addEventListener("unhandledrejection", showError);
addEventListener("hashchange", showView);
showView();
