// Goes from shot to shot and from doubt to doubt.

import { say } from "editing.js";
import { clamp, doubts, frameAt, frameFrom, lastFrame, timeOf } from "facts.js";
import { numberAt } from "path.js";
import { goTo, pause } from "player.js";
import { state } from "state.js";

const stretches = doubts.map(({ start, end, time }, number) => {
  const [first, last] = [frameFrom(start), frameFrom(end) - 1];
  return { number, first, last, worst: clamp(frameAt((time ?? start) + 1e-3), first, last) };
});

/** The doubts that this video has frames for, each with its first, last and worst frame. */
export const shownDoubts = stretches
  .filter(({ first, last }) => first <= last)
  .sort((one, other) => one.worst - other.worst);

/** Of several, the one that was gone to, or else one that is still open. */
export function doubtAtHand() {
  const here = shownDoubts.filter(({ first, last }) => first <= state.frame && state.frame <= last);
  return here.find(({ number }) => number === state.doubt) ?? here.find(({ number }) => !state.settled.has(number)) ?? here[0];
}

export function goToDoubt({ number, worst }) {
  state.doubt = number;
  pause();
  goTo(worst);
  say("");
}

/** Passes over those that are settled, and goes round at the end. */
export function stepDoubt(by) {
  const open = shownDoubts.filter(({ number }) => !state.settled.has(number));
  if (!open.length) return say(shownDoubts.length ? "No doubt is left." : "The plan has no doubts.");
  const isBeyond = ({ worst, number }) => by * (worst - state.frame || number - state.doubt) > 0;
  goToDoubt(by > 0 ? (open.find(isBeyond) ?? open[0]) : (open.findLast(isBeyond) ?? open.at(-1)));
}

/** Backwards, it goes first to the start of the shot at hand. */
export function stepShot(by) {
  const { shots, frame, time } = state;
  if (by < 0) return goTo(frameFrom(shots[numberAt(shots, frame ? timeOf(frame - 1) : time)].start));
  const next = shots[numberAt(shots, time) + 1];
  goTo(next ? frameFrom(next.start) : lastFrame);
}

export function stepFrames(count) {
  pause();
  goTo(state.frame + count);
}

export function stepSeconds(seconds) {
  const frame = frameAt(state.time + seconds);
  goTo(frame === state.frame ? frame + Math.sign(seconds) : frame);
}
