// What a person can do to the path. Each action makes a change, and says how far that reaches.

import { labelOf, offersAt } from "changes.js";
import { FOREVER, SLACK, clockSpan, facts, frameAt, frameFrom, source, timeOf } from "facts.js";
import * as history from "history.js";
import { numberAt, panesOf, plainShot, shotAt, spanAt, straightPlace } from "path.js";
import { goTo, pause } from "player.js";
import { refresh, replay, shotsAfter, state } from "state.js";

const NUDGE = 0.004; // Of the picture's long side.

export function say(message, reach = null) {
  Object.assign(state, { message, reach });
  refresh();
}

function describe(change, prefix = "") {
  const frames = frameFrom(change.reach.end) - frameFrom(change.reach.start);
  const extent = `${clockSpan(change.reach)}, ${frames} frame${frames === 1 ? "" : "s"}`;
  const warning = history.isKept ? "" : " This browser will not keep changes, so save before you leave.";
  say(`${prefix}${labelOf(change)} · ${extent}.${warning}`, change.reach);
}

/** Between the keyframes on either side of a time. */
function reachOfKeyframe(shots, { time, pane, start, end }) {
  const keys = panesOf(shotAt(shots, time))[pane].keyframes.filter((key) => frameAt(key.time) !== frameAt(time));
  const [before, after] = [keys.findLast((key) => key.time < time), keys.find((key) => key.time > time)];
  return { start: Math.max(before?.time ?? start, start), end: Math.min(after?.time ?? end, end) };
}

/** A step of the history, with the shots that it would give. `replaces` is an earlier change that it supersedes. */
function tried(values, replaces) {
  const change = { time: state.time, pane: state.pane, ...spanAt(state.shots, state.time), ...values };
  const step = { add: change, remove: replaces?.id };
  const shots = shotsAfter(history.changes(step));
  change.reach = change.kind.endsWith("key") ? reachOfKeyframe(shots, change) : { start: change.start, end: change.end };
  return { step, shots };
}

/** Shows a change without making it, as during a drag. */
export function preview(values) {
  const { step, shots } = tried(values);
  state.shots = shots;
  describe(step.add);
}

export function commit(values, replaces) {
  state.shots = shotsAfter(state.changes);
  const { step, shots } = tried(values, replaces);
  const near = (all) => all.slice(Math.max(numberAt(all, step.add.start) - 1, 0), numberAt(all, step.add.end) + 1);
  const [before, after] = [state.shots, shots].map((all) => JSON.stringify(near(all).map(plainShot)));
  if (before === after && values.doubt === undefined) return say("That would change nothing.");
  history.record(step);
  replay();
  describe(step.add);
}

/** The last change, if it is of that kind and the playhead is still in its stretch. */
function lastIf(kind) {
  const last = state.changes.at(-1);
  return last?.kind === kind && last.start <= state.time + SLACK && state.time + SLACK < last.end ? last : undefined;
}

/** The stretch that a runner-up would take over. One may hold several shots, and the next then takes over them all. */
export function spanToTake() {
  const { start, end } = lastIf("take") ?? spanAt(state.shots, state.time);
  return { start, end };
}

export function take(number) {
  const offer = offersAt(state.time)[number];
  if (offer) commit({ kind: "take", name: offer.name, ...spanToTake() }, lastIf("take"));
}

export const paneAtHand = () => panesOf(shotAt(state.shots, state.time))[state.pane];

/** The change that moves the window at hand by so many pixels of the source. */
export function moveBy(x, y) {
  if (!state.setsKeyframes) return { kind: "move", x, y };
  return keyframeAt(x, y);
}

function keyframeAt(across, down) {
  const pane = panesOf(shotAt(shotsAfter(state.changes), state.time))[state.pane];
  const { x, y } = straightPlace(pane, state.time);
  return { kind: "key", x: x + pane.width / 2 + across, y: y + pane.height / 2 + down };
}

/** A run of key presses is listed as one change. */
function lastOfRun(kind) {
  const last = lastIf(kind);
  return last?.isNudge && last.pane === state.pane && last.time === state.time ? last : undefined;
}

export function nudge(across, down) {
  pause();
  const pixels = 2 * Math.ceil((NUDGE * Math.max(source.width, source.height)) / 2);
  const change = { ...moveBy(across * pixels, down * pixels), isNudge: true };
  const last = lastOfRun(change.kind);
  // A run that has met the picture's edge cannot be summed, so a turn starts a new one.
  const goesOn = last && (change.kind === "key" || (last.x * change.x >= 0 && last.y * change.y >= 0));
  if (goesOn && change.kind === "move") Object.assign(change, { x: last.x + change.x, y: last.y + change.y });
  commit(change, goesOn ? last : undefined);
}

export function resizeBy(scale) {
  pause();
  const last = lastOfRun("resize");
  const goesOn = last && last.scale > 1 === scale > 1;
  commit({ kind: "resize", x: 0, y: 0, scale: goesOn ? last.scale * scale : scale, isNudge: true }, goesOn ? last : undefined);
}

export const keyframeAtHand = () => paneAtHand().keyframes.find((key) => key.time >= facts.times[0] - SLACK && frameAt(key.time) === state.frame);

export function toggleKeyframe() {
  pause();
  const key = keyframeAtHand();
  if (key && paneAtHand().keyframes.length === 1) return say("A window needs at least one keyframe.");
  commit(key ? { kind: "unkey", keyTime: key.time } : keyframeAt(0, 0));
}

export function setKeyframeMode(isOn) {
  state.setsKeyframes = isOn;
  const effect = isOn ? "sets a keyframe at the playhead" : "moves it for the whole shot";
  say(`Dragging the window ${effect}.`, isOn ? null : spanAt(state.shots, state.time));
}

export function holdStill() {
  pause();
  commit({ kind: "hold" });
}

export const canSplit = () => state.frame > frameFrom(shotAt(state.shots, state.time).start);

export function split() {
  pause();
  if (canSplit()) commit({ kind: "split", start: state.time });
  else say("A shot already starts here.");
}

export const canJoin = () => frameFrom(shotAt(state.shots, state.time).start) > 0;

export function join() {
  pause();
  if (canJoin()) commit({ kind: "join" });
  else say("There is no shot before this one.");
}

export function mend(doubt) {
  const offer = facts.mends[doubt];
  if (offer) commit({ kind: "mend", doubt, start: offer.start, end: offer.end ?? FOREVER });
}

export function accept(doubt) {
  const { start, end } = facts.path.doubts[doubt];
  commit({ kind: "accept", doubt, start, end });
}

/** Goes to a change, unless the playhead is within its reach. */
export function reveal(change, prefix) {
  const { start, end } = change.reach;
  if (state.frame < frameFrom(start) || timeOf(state.frame) + SLACK >= end) goTo(frameAt(change.time));
  describe(change, prefix);
}

export function takeBack(change) {
  history.record({ remove: change.id });
  replay();
  reveal(change, "Taken back: ");
}

export function undo() {
  if (!history.canUndo()) return say("There is nothing to undo.");
  const change = history.travel(-1);
  replay();
  reveal(change, "Undo: ");
}

export function redo() {
  if (!history.canRedo()) return say("There is nothing to redo.");
  const change = history.travel(1);
  replay();
  reveal(change, "Redo: ");
}
