// Reads and writes a crop path. `panesAt` must agree with `CropPath.view`, which the renderer goes by.

import { SLACK, FOREVER, clamp, countUpTo, facts, output, source } from "facts.js";

const EASE_SECONDS = 0.3;

export const even = (length, most) => Math.max(Math.min(2 * Math.round(length / 2), most - (most % 2)), Math.min(2, most));

export const numberAt = (shots, time) => Math.max(countUpTo(shots, time + SLACK, (shot) => shot.start) - 1, 0);

export const shotAt = (shots, time) => shots[numberAt(shots, time)];

export function spanAt(shots, time) {
  const number = numberAt(shots, time);
  return { start: shots[number].start, end: shots[number + 1]?.start ?? FOREVER };
}

/** A shot is its own first pane. */
export const panesOf = (shot) => [shot, ...shot.panes];

export function withPane(shot, number, values) {
  if (number === 0) return { ...shot, ...values };
  return { ...shot, panes: shot.panes.with(number - 1, { ...shot.panes[number - 1], ...values }) };
}

export function layoutOf(shot) {
  if (shot.panes.length) return "panes";
  return shot.pad || shot.into ? "padded" : "window";
}

function velocity(keys, towards, axis) {
  const [before, after] = [keys[towards - 1], keys[towards]];
  return before && after ? (after[axis] - before[axis]) / (after.time - before.time) : 0;
}

const keysUpTo = (keys, time) => countUpTo(keys, time, (key) => key.time);

/** Where the straight lines between the keyframes put a pane. */
export function straightPlace({ keyframes: keys }, time) {
  const here = keysUpTo(keys, time);
  const base = keys[Math.max(here - 1, 0)];
  const along = (axis) => base[axis] + velocity(keys, here, axis) * (time - base.time);
  return { x: along("x"), y: along("y") };
}

/** The same with each corner rounded off, but for one at the shot's start. */
function windowOf(pane, time, start) {
  const { keyframes: keys, width, height } = pane;
  const place = straightPlace(pane, time);
  const reach = EASE_SECONDS / 2;
  for (let index = keysUpTo(keys, time - reach); index < keysUpTo(keys, time + reach); index++) {
    if (keys[index].time <= start) continue;
    const weight = (reach - Math.abs(time - keys[index].time)) ** 2 / (4 * reach);
    for (const axis of "xy") place[axis] += weight * (velocity(keys, index + 1, axis) - velocity(keys, index, axis));
  }
  return { x: clamp(place.x, 0, source.width - width), y: clamp(place.y, 0, source.height - height), width, height };
}

function centredInOutput(aspect) {
  const exact = Math.min(output.width, output.height * aspect);
  const [width, height] = [even(exact, output.width), even(exact / aspect, output.height)];
  return { x: 2 * Math.floor((output.width - width) / 4), y: 2 * Math.floor((output.height - height) / 4), width, height };
}

/** Each window on the source, with the part of the output that it goes into. */
export function panesAt(shots, time) {
  const shot = shotAt(shots, time);
  return panesOf(shot).map((pane) => ({
    window: windowOf(pane, Math.max(time, shot.start), shot.start),
    into: pane.into ?? (pane.pad ? centredInOutput(pane.width / pane.height) : { x: 0, y: 0, ...output }),
  }));
}

const plainPane = ({ width, height, into, keyframes }) => ({
  width,
  height,
  into: into ?? undefined,
  keyframes: keyframes.map(({ time, x, y }) => ({ time, x, y })),
});

/** A shot without what only the page notes on it. */
export const plainShot = (shot) => ({
  start: shot.start,
  confidence: shot.confidence,
  pad: shot.pad,
  ...plainPane(shot),
  panes: shot.panes.length ? shot.panes.map(plainPane) : undefined,
});

/** The text of a path's file, with each keyframe on a line of its own. */
export function pathText(shots, doubts) {
  const text = JSON.stringify({ ...facts.path, shots: shots.map(plainShot), doubts }, null, 2);
  return `${text.replace(/\{\n[^{}]*\}/g, (flat) => flat.replace(/\n */g, " "))}\n`;
}
