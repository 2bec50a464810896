// One listener for every shortcut, so that all obey the same rules and the help sheet lists them.
import { useLatest } from "./state.js";
import { useLayoutEffect } from "./ui.js";

const BOXES = "textarea, select, input:not([type=checkbox], [type=radio], [type=file])";
const CONTROLS = "a, button, summary, input"; // Enter and Space are their own
const mounted = []; // the newest first

/**
 * Each shortcut is `{ keys, label, run }`, with keys such as "a", "Shift+a", "?", "ArrowUp", "Space"
 * or "Mod+Enter" (Ctrl, or Cmd on a Mac). One without a label is left off the help sheet.
 *
 * None runs while its key is held, unless it `repeats`; while the user types in a box, unless it is
 * `whileTyping`; or while a dialog is open. With `within`, a ref, they run only while the focus is
 * in that element, in a dialog too, and there they go before all others.
 */
export function useShortcuts(title, shortcuts, { within, enabled = true } = {}) {
  const group = useLatest({ title, shortcuts, within, enabled });
  useLayoutEffect(() => {
    mounted.unshift(group);
    return () => mounted.splice(mounted.indexOf(group), 1);
  }, []);
}

export function activeGroups() {
  return mounted.map((group) => group.current).filter((group) => group.enabled);
}

function nameOf({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  // Keyboards differ in which signs and digits take Shift, Alt or AltGr, which is Ctrl with Alt.
  if (/^[^\p{L}\s]$/u.test(key)) return metaKey || (ctrlKey && !altKey) ? `Mod+${key}` : key;
  const modifiers = [(ctrlKey || metaKey) && "Mod", altKey && "Alt", shiftKey && "Shift"];
  const name = key.length === 1 ? key.toLowerCase().replace(" ", "Space") : key;
  return [...modifiers.filter(Boolean), name].join("+");
}

function shortcutFor(name, target) {
  if (["Enter", "Space"].includes(name) && target.matches(CONTROLS) && !target.matches(BOXES)) {
    return null;
  }
  const groups = activeGroups();
  const focused = groups.filter(({ within }) => within?.current?.contains(target));
  const general = document.querySelector(":modal") ? [] : groups.filter(({ within }) => !within);
  return [...focused, ...general]
    .flatMap((group) => group.shortcuts)
    .find(({ keys, whileTyping }) => keys.includes(name) && (whileTyping || !target.matches(BOXES)));
}

addEventListener("keydown", (event) => {
  // Autofill sends this event without a key.
  if (!event.key || event.defaultPrevented || event.isComposing) return;
  const target = document.activeElement ?? document.body;
  // The browser would press a button, or send a form, again and again.
  if (event.repeat && event.key === "Enter" && !target.matches("textarea")) event.preventDefault();
  const shortcut = shortcutFor(nameOf(event), target);
  if (!shortcut) return;
  event.preventDefault();
  if (!event.repeat || shortcut.repeats) shortcut.run(event);
});
