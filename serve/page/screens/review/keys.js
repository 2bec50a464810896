import { useShortcuts } from "../../core/shortcuts.js";
import { cancel, choose, confirm, discard, edit, markAbsent, markUnclear, move, takeBack } from "./model/answering.js";
import { acceptAnyway, askFor, decide, reopen } from "./model/deciding.js";
import { skip } from "./model/desk.js";
import { rivalsOf } from "./model/values.js";

export function useKeys(task, { focusPage, toggleFirstCopy }) {
  const accept = () => decide(task, "accept");
  const enter = () => (task.value.field === null ? accept() : confirm(task));

  function takeRival({ key }) {
    const rival = task.value.field && rivalsOf(task.value, task.value.field)[key - 1];
    if (rival) choose(task, rival);
  }

  useShortcuts("A field", [
    { keys: ["Enter"], label: "Confirm; after the last field, accept", run: enter },
    { keys: ["c"], run: () => confirm(task) },
    { keys: ["e"], label: "Type a value, or edit a list", run: () => edit(task) },
    { keys: [..."123456789"], label: "Take a rival value", run: takeRival },
    { keys: ["x"], label: "It is absent", run: () => markAbsent(task) },
    { keys: ["u"], label: "It stays unclear", run: () => markUnclear(task) },
    { keys: ["p"], label: "Take words from the page", run: focusPage },
    { keys: ["Escape"], label: "Leave the box or the page", run: () => cancel(task) },
    { keys: ["Mod+z"], label: "Take back the last change", run: () => takeBack(task) },
    { keys: ["Shift+x"], label: "Go back to what was read", run: () => discard(task) },
    { keys: ["j", "ArrowDown"], label: "Next field", repeats: true, run: () => move(task, 1) },
    { keys: ["k", "ArrowUp"], label: "Previous field", repeats: true, run: () => move(task, -1) },
    { keys: ["f"], label: "Show every field", run: () => task.update({ showsAll: !task.value.showsAll }) },
  ]);
  useShortcuts("The record", [
    { keys: ["a"], label: "Accept", run: accept },
    { keys: ["Mod+Enter"], label: "Accept, also while typing", whileTyping: true, run: accept },
    { keys: ["Shift+a"], label: "Accept in spite of a check", run: () => acceptAnyway(task) },
    { keys: ["r"], label: "Reject", run: () => askFor(task, "reject") },
    { keys: ["m"], label: "Ask for a missing attachment", run: () => askFor(task, "request_attachment") },
    { keys: ["l"], label: "Save for later", run: () => decide(task, "keep_in_review") },
    { keys: ["s"], label: "Skip", run: () => skip() },
    { keys: ["o"], label: "Reopen", run: () => reopen(task) },
    { keys: ["t"], label: "Give it its kind", run: () => task.update({ dialog: "kind" }) },
    { keys: ["b"], label: "Split or join its file", run: () => task.update({ dialog: "split" }) },
    { keys: ["d"], label: "Show or hide the first copy", run: toggleFirstCopy },
  ]);
}
