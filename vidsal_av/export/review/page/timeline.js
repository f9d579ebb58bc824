// The shots, keyframes, doubts and speech around the playhead, under an overview of the whole video.

import { PLANNED } from "changes.js";
import { $, cleared } from "dom.js";
import { clamp, clock, facts, frameAt, frameFrom, lastFrame, timeOf } from "facts.js";
import { shownDoubts } from "navigation.js";
import { layoutOf, numberAt, panesOf } from "path.js";
import { goTo } from "player.js";
import { onRefresh, refresh, state } from "state.js";

const FIRST_SECONDS = 60;
const SNAP_PIXELS = 5;
const TICKS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200];
const LAYOUT_NAMES = { window: "Window", padded: "Padded", panes: "Panes" };
// The top and the height of each lane, in shares of the canvas's height.
const LANES = { ruler: [0, 0.2], shots: [0.22, 0.44], doubts: [0.7, 0.11], speech: [0.85, 0.15] };

const canvas = $("#timeline");
const slider = $("#seek");
const theme = getComputedStyle(document.documentElement);
const colours = Object.fromEntries(
  ["text", "faint", "line", "accent", "doubt", "good", "speech", "ground", "window", "padded", "panes"].map((name) => [
    name,
    theme.getPropertyValue(`--${name}`),
  ]),
);
const whole = { start: timeOf(0), seconds: facts.end - timeOf(0) };
const view = { start: whole.start, seconds: Math.min(whole.seconds, FIRST_SECONDS) };
const speech = speechStretches();
let followed = -1;

function speechStretches() {
  const stretches = [];
  facts.subjects.forEach(([start, marks], row) => {
    const letter = marks.find((mark) => mark.at(-1))?.[0];
    const end = facts.subjects[row + 1]?.[0] ?? facts.end;
    const last = stretches.at(-1);
    if (letter && last?.letter === letter && start - last.end < 0.5) last.end = end;
    else if (letter) stretches.push({ letter, start, end });
  });
  return stretches;
}

/** Draws stretches of time on a canvas that shows a part of the video. */
function painterOf(element, part) {
  const { context, width, height } = cleared(element);
  const x = (time) => ((time - part.start) / part.seconds) * width;
  context.font = `11px ${theme.fontFamily}`;
  context.textBaseline = "middle";

  function bar(start, end, [top, thickness], colour, label, ink = colours.text) {
    const [left, right] = [Math.max(x(start), -4), Math.min(x(end), width + 4)];
    if (right < 0 || left > width) return;
    context.fillStyle = colour;
    context.beginPath();
    context.roundRect(left, top * height, Math.max(right - left - 1, 1), thickness * height, right - left > 8 ? 3 : 0);
    context.fill();
    if (!label || context.measureText(label).width + 12 > right - Math.max(left, 0)) return;
    context.fillStyle = ink;
    context.fillText(label, Math.max(left, 0) + 6, top * height + Math.min((thickness * height) / 2 + 0.5, 11));
  }
  return { context, width, height, x, bar };
}

function paintRuler({ context, width, height, x }) {
  const step = TICKS.find((seconds) => (seconds / view.seconds) * width > 72) ?? TICKS.at(-1);
  for (let tick = Math.floor(view.start / step); tick * step < view.start + view.seconds; tick++) {
    context.fillStyle = colours.line;
    context.fillRect(Math.round(x(tick * step)), 0, 1, LANES.ruler[1] * height);
    context.fillStyle = colours.faint;
    context.fillText(clock(tick * step, step < 1 ? 1 : 0), x(tick * step) + 5, (LANES.ruler[1] * height) / 2);
  }
}

/** A shot's stretch runs from its first frame to the next shot's. */
function shotSpan(number) {
  const next = state.shots[number + 1];
  return [timeOf(frameFrom(state.shots[number].start)), next ? timeOf(frameFrom(next.start)) : facts.end];
}

function paintShots(painter) {
  const [first, last] = [view.start, view.start + view.seconds].map((time) => numberAt(state.shots, time));
  const atHand = numberAt(state.shots, state.time);
  for (let number = first; number <= last; number++) {
    const shot = state.shots[number];
    const [start, end] = shotSpan(number);
    const isChanged = shot.origin !== PLANNED;
    const name = isChanged ? (shot.origin ?? "Edited") : LAYOUT_NAMES[layoutOf(shot)];
    painter.context.globalAlpha = number === atHand ? 1 : 0.62;
    painter.bar(start, end, LANES.shots, colours[layoutOf(shot)], `${number + 1}  ${name}`);
    painter.context.globalAlpha = 1;
    if (isChanged) painter.bar(start, end, [LANES.shots[0], 0.025], colours.accent);
  }
  for (const key of keyframesAtHand()) paintKeyframe(painter, key);
}

function keyframesAtHand() {
  const number = numberAt(state.shots, state.time);
  const [start, end] = shotSpan(number);
  const { keyframes } = panesOf(state.shots[number])[state.pane];
  return keyframes.filter(({ time }) => time >= Math.max(start, view.start) - 1e-3 && time < Math.min(end, view.start + view.seconds));
}

function paintKeyframe({ context, height, x }, key) {
  const [middle, level] = [x(key.time), (LANES.shots[0] + LANES.shots[1]) * height - 7];
  const reach = key.isOwn ? 5.5 : 3.5;
  context.fillStyle = key.isOwn ? colours.accent : colours.text;
  context.beginPath();
  for (const [across, down] of [[-1, 0], [0, -1], [1, 0], [0, 1]]) context.lineTo(middle + reach * across, level + reach * down);
  context.fill();
}

function paintDoubts({ bar }, lane) {
  for (const { number, first, last } of shownDoubts) {
    bar(timeOf(first), timeOf(last + 1), lane, state.settled.has(number) ? colours.good : colours.doubt);
  }
}

function paintReach({ context, height, x }) {
  if (!state.reach) return;
  const [left, right] = [state.reach.start, state.reach.end].map((time) => x(timeOf(frameFrom(time))));
  context.fillStyle = colours.accent;
  context.globalAlpha = 0.16;
  context.fillRect(left, 0, right - left, height);
  context.globalAlpha = 1;
  for (const edge of [left, right - 1]) context.fillRect(edge, 0, 1, height);
}

function paintPlayhead({ context, height, x }) {
  const middle = Math.round(x(state.time));
  context.fillStyle = colours.ground;
  context.fillRect(middle - 1, 0, 4, height);
  context.fillStyle = "white";
  context.fillRect(middle, 0, 2, height);
}

function paintOverview() {
  const painter = painterOf($("#overview"), whole);
  painter.bar(view.start, view.start + view.seconds, [0, 1], colours.line);
  paintDoubts(painter, [0.15, 0.35]);
  for (const { reach, kind } of state.changes) {
    if (kind !== "accept") painter.bar(reach.start, Math.min(reach.end, facts.end), [0.6, 0.25], colours.accent);
  }
  paintPlayhead(painter);
}

function paint() {
  const isInView = view.start <= state.time && state.time < view.start + view.seconds;
  if (followed !== state.frame && !isInView) show(state.time - 0.2 * view.seconds, view.seconds);
  followed = state.frame;
  const painter = painterOf(canvas, view);
  paintRuler(painter);
  paintShots(painter);
  paintDoubts(painter, LANES.doubts);
  for (const { start, end, letter } of speech) painter.bar(start, end, LANES.speech, colours.speech, `${letter} speaks`, colours.ground);
  paintReach(painter);
  paintPlayhead(painter);
  paintOverview();
  slider.value = state.frame;
  slider.ariaValueText = clock(state.time);
}

function show(start, seconds) {
  view.seconds = seconds;
  view.start = clamp(start, whole.start, whole.start + whole.seconds - seconds);
}

export function zoomTimeline(factor, around = state.time) {
  const seconds = clamp(view.seconds / factor, Math.min(1, whole.seconds), whole.seconds);
  show(around - ((around - view.start) * seconds) / view.seconds, seconds);
  refresh();
}

const timeUnder = (event) => view.start + (event.offsetX / canvas.clientWidth) * view.seconds;

/** A press beside a shot's start or a keyframe goes to exactly that frame. */
function frameUnder(event) {
  const time = timeUnder(event);
  const number = numberAt(state.shots, time);
  const starts = state.shots.slice(number, number + 2).map((shot) => frameFrom(shot.start));
  const marks = [...starts, ...keyframesAtHand().map((key) => frameAt(key.time))];
  const pixelsFrom = (frame) => (Math.abs(timeOf(frame) - time) / view.seconds) * canvas.clientWidth;
  return marks.find((frame) => pixelsFrom(frame) <= SNAP_PIXELS) ?? frameAt(time);
}

export function startTimeline() {
  slider.max = lastFrame;
  slider.oninput = () => goTo(slider.valueAsNumber);
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    goTo(frameUnder(event));
  };
  canvas.onpointermove = (event) => {
    const time = clamp(timeUnder(event), view.start, view.start + view.seconds - 1e-3);
    if (canvas.hasPointerCapture(event.pointerId) && Math.abs(event.movementX) > 0) goTo(frameAt(time));
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    const [across, down] = [event.deltaX, event.deltaY].map((delta) => delta * (event.deltaMode ? 30 : 1));
    show(view.start + (across / canvas.clientWidth) * view.seconds, view.seconds);
    zoomTimeline(Math.exp(-down / 300), timeUnder(event));
  };
  new ResizeObserver(refresh).observe(canvas);
  onRefresh(paint);
}
