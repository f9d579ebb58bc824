// What the page shows now. Whoever alters it calls `refresh`, and each part of the page then draws itself.

import { applied, PLANNED } from "changes.js";
import { doubts, facts, source, timeOf } from "facts.js";
import * as history from "history.js";
import { panesAt } from "path.js";

const planned = facts.path.shots.map((shot) => ({ ...shot, origin: PLANNED }));
const painters = [];
let isDue = false;

export const state = {
  frame: 0,
  get time() {
    return timeOf(this.frame);
  },
  changes: [],
  shots: planned,
  /** The numbers of the doubts that need no more attention. */
  settled: new Set(),
  /** The doubt that was last gone to, among any that overlap. */
  doubt: -1,
  pane: 0,
  setsKeyframes: false,
  /** The stretch that the latest change altered, or that the one under the pointer would. */
  reach: null,
  message: "",
};

export const onRefresh = (paint) => painters.push(paint);

export function paintNow() {
  isDue = false;
  for (const paint of painters) paint();
}

/** Many calls in one event paint once. */
export function refresh() {
  if (!isDue) queueMicrotask(paintNow);
  isDue = true;
}

export const shotsAfter = (changes) => changes.reduce(applied, planned);

export function replay() {
  state.changes = history.changes();
  state.shots = shotsAfter(state.changes);
  const answered = new Set(state.changes.map((change) => change.doubt));
  state.settled = new Set(doubts.keys().filter((number) => answered.has(number) || isMended(doubts[number])));
  refresh();
}

/** Whether a change has brought what was missed into view, or has left out wholly what was sliced. */
function isMended(doubt) {
  if (!doubt.box) return false;
  const [before, now] = [planned, state.shots].map((shots) => shareShown(doubt.box, shots, doubt.time ?? doubt.start));
  return (now > 0.95 && before <= 0.95) || (now === 0 && before > 0.1);
}

function shareShown({ left, top, right, bottom }, shots, time) {
  const covered = (low, high, near, length) => Math.max(Math.min(high, near + length) - Math.max(low, near), 0) / (high - low);
  const shares = panesAt(shots, time).map(
    ({ window }) =>
      covered(left * source.width, right * source.width, window.x, window.width) *
      covered(top * source.height, bottom * source.height, window.y, window.height),
  );
  return Math.max(...shares);
}
