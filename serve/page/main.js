import { toastError } from "./components/toasts.js";
import { resume } from "./core/session.js";
import { html, render } from "./core/ui.js";
import { App } from "./shell/app.js";

// What a click or a key set going, and nothing caught, is still told to the user.
addEventListener("unhandledrejection", (event) => toastError(event.reason));
addEventListener("error", (event) => event.error && toastError(event.error));

resume();
render(html`<${App} />`, document.getElementById("app"));
