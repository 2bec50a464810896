// Which record is on screen, which comes next, and what waits.
import { navigate } from "../../../core/router.js";
import { Shared } from "../../../core/state.js";
import { preload } from "../../../viewer/viewer.js";
import { inputTime } from "./glance.js";
import * as outbox from "./outbox.js";
import * as service from "./service.js";
import { firstField, isWaiting, Task } from "./task.js";
import { evidenceIn } from "./values.js";

const TICK_MS = 5000;
const IDLE_MS = 120_000; // without a key or a click, after which a claim is left to expire
const LISTED = 50; // of the queue, at a time
const MOST_LISTED = 1000;

/** With no `task`, either it `isLoading`, or there is an `error`, or nothing is free. */
export const desk = new Shared({ task: null, isLoading: true, error: null, queue: null });

const skipped = new Set();
let ahead = null; // { loading, opened }: the next record
let wanted = null; // the id that was last asked for; undefined is the next record
let leaving = Promise.resolve(); // until the records that were put down have been sent
let turn = 0; // of the screen. What was loaded for an earlier one is dropped.
let queueTurn = 0;
let listed = LISTED;
let isFirst = true;
let isOnScreen = false;
let ticker;

const update = (changes) => desk.set({ ...desk.value, ...changes });
const idOf = (holder) => holder?.record.document_id;
const refusalOf = (id) => outbox.outbox.value.entries.find((entry) => entry.refusal && (!id || idOf(entry) === id));

/** For as long as the review screen shows. Returns the function that ends it. */
export function sitDown() {
  isOnScreen = true;
  wanted = null;
  const listening = new AbortController();
  const { signal } = listening;
  addEventListener("online", tick, { signal });
  addEventListener("focus", tick, { signal });
  addEventListener("pagehide", onPageHide, { signal });
  ticker ??= setInterval(tick, TICK_MS); // it goes on sending from other screens
  return () => {
    listening.abort();
    isOnScreen = false;
    clear();
  };
}

function tick({ type } = {}) {
  if (!isOnScreen || document.hidden) return outbox.flush();
  const { task, isLoading, error } = desk.value;
  const isAtWork = type || performance.now() - inputTime() < IDLE_MS;
  refreshQueue();
  if (task && (isAtWork || !task.isSaved)) task.sync();
  if (task && isAtWork) loadAhead();
  if (!task && !isLoading && (!error || service.isPassing(error))) load();
}

function onPageHide() {
  const { task } = desk.value;
  if (ahead?.opened) service.release(ahead.opened.record);
  // If this fails, the outbox has it for the next visit.
  if (task && !task.isSaved) service.saveDraft(task.record, task.value.draft, { keepalive: true }).catch(() => {});
}

/** It never fails: the last count stays until another comes. */
async function refreshQueue() {
  const own = ++queueTurn;
  await outbox.flush();
  const queue = await service.loadQueue(listed).catch(() => null);
  if (queue && own === queueTurn) update({ queue });
}

export const canListMore = ({ items, count }) => items.length < Math.min(count, MOST_LISTED);

export function listMore() {
  listed = Math.min(2 * listed, MOST_LISTED);
  return refreshQueue();
}

function putDown(task, decided) {
  const sent = task.close(decided).then(outbox.flush);
  leaving = Promise.all([leaving, sent]).then(() => decided || service.release(task.record));
}

/** Takes the record off the screen. Resolves once what was typed has been sent and the claims are given up. */
async function clear() {
  const { task } = desk.value;
  const claimed = ahead?.opened;
  turn++;
  ahead = null;
  update({ task: null, isLoading: true, error: null });
  if (task) putDown(task);
  await Promise.all([leaving, outbox.flush(), claimed && service.release(claimed.record)]);
}

/** Shows this record, or with no id the next. With `prepare`, which gives the id, that is done first. */
export async function open(id, prepare) {
  const clearing = clear();
  const own = turn;
  await clearing;
  const prepared = await prepare?.();
  if (own !== turn) return;
  wanted = prepared ?? id;
  await load();
}

/** For the address: it leaves a record on screen that it already names. */
export function follow(id) {
  const { task } = desk.value;
  if (task && (id ? id === idOf(task) : isWaiting(task.record))) return showAddress();
  if (task || id !== wanted) open(id);
}

function showAddress() {
  const id = idOf(desk.value.task) ?? wanted;
  if (isOnScreen) navigate(id ? `review/${id}` : "review", {}, { replace: true });
}

/** Loads what is wanted. A record that came back goes before any other. */
export async function load() {
  const own = ++turn;
  const id = wanted ?? idOf(refusalOf());
  try {
    const opened = id ? await service.open({ document_id: id }) : ((await ahead?.loading) ?? (await claimNext()));
    if (!opened) await refreshQueue();
    if (own !== turn) return;
    if (opened) return present(opened, !id);
    update({ isLoading: false, error: null });
  } catch (error) {
    if (own !== turn) return;
    if (id && !service.isPassing(error) && refusalOf(id)) outbox.drop(refusalOf(id).key);
    update({ isLoading: false, error });
  }
  showAddress();
}

async function claimNext({ isAhead = false } = {}) {
  const inHand = [desk.value.task, ...outbox.outbox.value.entries.filter(outbox.isDecision)];
  const loaded = inHand.filter(Boolean).map(idOf);
  const { opened, ...backlog } = await service.claimNext({ skipped: [...skipped], loaded });
  if (!opened) return null;
  const field = opened.record.fields[firstField(opened)];
  preload(opened.record, field ? evidenceIn(field) : []);
  if (opened.first_copy) preload(opened.first_copy);
  // The last free record stays free, for a colleague who has none.
  const free = backlog.count - backlog.claimed - backlog.skipped - loaded.length;
  if (isAhead && free <= 1) await service.release(opened.record);
  return opened;
}

function loadAhead() {
  if (ahead) return;
  const own = { loading: claimNext({ isAhead: true }).catch(() => null) }; // it is asked for again when it is needed
  ahead = own;
  own.loading.then((opened) => {
    own.opened = opened;
    if (!opened && ahead === own) ahead = null;
  });
}

async function present(opened, isFromQueue) {
  const returned = refusalOf(idOf(opened));
  const task = new Task(opened, { isFirst, refusal: returned?.refusal });
  if (returned) outbox.drop(returned.key);
  skipped.delete(idOf(opened));
  isFirst = false;
  ahead = null;
  wanted = idOf(opened);
  update({ task, isLoading: false, error: null });
  showAddress();

  await task.sync();
  if (task !== desk.value.task) return;
  // A colleague may have taken or decided it since it was loaded.
  const { opened: now, moves } = task.value;
  const isTaken = !now.claim?.is_yours || !now.check || !isWaiting(now.check.conflict?.record ?? now.record);
  if (isFromQueue && isTaken && moves === 0 && !task.value.dialog) return goOn();
  loadAhead();
  refreshQueue();
}

/** To the next record, without waiting for the service. `decided` is the present one's `{ draft, decision }`. */
export function goOn(decided) {
  putDown(desk.value.task, decided);
  const own = ++turn;
  wanted = undefined;
  if (ahead?.opened && !refusalOf()) return present(ahead.opened, true);
  update({ task: null, isLoading: true });
  showAddress();
  return leaving.then(() => own === turn && load());
}

/** It stays in the queue, and is not handed to this reviewer again until they ask. */
export function skip(decided) {
  skipped.add(idOf(desk.value.task));
  return goOn(decided);
}

export function comeBackToSkipped() {
  skipped.clear();
  return open();
}

/** Takes a record that was accepted or rejected off the list, before the service has the decision. */
export function strikeOff({ document_id }) {
  const { queue } = desk.value;
  queueTurn++;
  if (!queue) return;
  const items = queue.items.filter((item) => item.document_id !== document_id);
  update({ queue: { ...queue, items, count: queue.count - (queue.items.length - items.length) } });
}
