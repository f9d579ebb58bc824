// Ties the buttons and the keys to what they do.

import { $, make, setEnabled, setText } from "dom.js";
import * as editing from "editing.js";
import { clock, lastFrame } from "facts.js";
import { canRedo, canUndo } from "history.js";
import { doubtAtHand, stepDoubt, stepFrames, stepSeconds, stepShot } from "navigation.js";
import { numberAt, panesOf, shotAt } from "path.js";
import { goTo, togglePlay, video } from "player.js";
import { copyCommand, save } from "saving.js";
import { cancelDrag, isDragging } from "stage.js";
import { onRefresh, refresh, state } from "state.js";
import { zoomTimeline } from "timeline.js";

const FAR = 5; // With Shift, a nudge goes this many times as far.
const RESIZE_STEP = 1.06;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const NUDGES = { KeyA: [-1, 0], KeyD: [1, 0], KeyW: [0, -1], KeyS: [0, 1] }; // By place, whatever the keyboard's layout.

function onOpenDoubt(action) {
  const number = doubtAtHand()?.number;
  if (number === undefined || state.settled.has(number)) editing.say("There is no open doubt here.");
  else action(number);
}

function nextPane() {
  state.pane = (state.pane + 1) % panesOf(shotAt(state.shots, state.time)).length;
  refresh();
}

function toggleSound() {
  video.muted = !video.muted;
  refresh();
}

/** Each is what it is called, its keys, the id of its button, and what it does. */
const COMMANDS = [
  ["Play or pause", ["Space", "K"], "play", togglePlay],
  ["Previous frame", ["←", ","], "previous-frame", () => stepFrames(-1)],
  ["Next frame", ["→", "."], "next-frame", () => stepFrames(1)],
  ["A second back", ["J", "Shift+←"], null, () => stepSeconds(-1)],
  ["A second on", ["L", "Shift+→"], null, () => stepSeconds(1)],
  ["Previous shot", ["↑"], "previous-shot", () => stepShot(-1)],
  ["Next shot", ["↓"], "next-shot", () => stepShot(1)],
  ["First frame", ["Home"], null, () => goTo(0)],
  ["Last frame", ["End"], null, () => goTo(lastFrame)],
  ["Previous doubt", ["P"], "previous-doubt", () => stepDoubt(-1)],
  ["Next doubt", ["N"], "next-doubt", () => stepDoubt(1)],
  ["Mend the doubt", ["M"], "mend", () => onOpenDoubt(editing.mend)],
  ["The doubt looks fine", ["O"], "accept", () => onOpenDoubt(editing.accept)],
  ["Take a framing", ["1 to 9"], null, null],
  ["Nudge the window; farther with Shift", ["W A S D"], null, null],
  ["Larger window", ["+", "="], null, () => editing.resizeBy(RESIZE_STEP)],
  ["Smaller window", ["-"], null, () => editing.resizeBy(1 / RESIZE_STEP)],
  ["The other window of a split", ["E"], null, nextPane],
  ["Move for the whole shot, or as keyframes", ["F"], null, () => editing.setKeyframeMode(!state.setsKeyframes)],
  ["Add or remove a keyframe", ["I"], "keyframe", editing.toggleKeyframe],
  ["Hold the window still", ["H"], "hold", editing.holdStill],
  ["Split the shot here", ["C"], "split", editing.split],
  ["Join to the shot before", ["Shift+C"], "join", editing.join],
  ["Zoom the timeline in", ["X"], "zoom-in", () => zoomTimeline(2)],
  ["Zoom the timeline out", ["Z"], "zoom-out", () => zoomTimeline(1 / 2)],
  ["Sound on or off", ["U"], "sound", toggleSound],
  ["Undo", ["Ctrl+Z"], "undo", editing.undo],
  ["Redo", ["Ctrl+Shift+Z", "Ctrl+Y"], "redo", editing.redo],
  ["Save", ["Ctrl+S"], "save", save],
  ["List the keys", ["?"], "help", () => $("#keys").showModal()],
];

/** As COMMANDS writes it. Shift is named only where it does not already make another sign. */
function nameOf(event) {
  const names = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };
  const key = names[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  const shift = event.shiftKey && /^[A-Z←→]$/.test(key) ? "Shift+" : "";
  return `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${shift}${key}`;
}

function actionFor(event) {
  const isPlain = !event.ctrlKey && !event.metaKey;
  const isOnWindow = event.target.matches(".window");
  if (event.key === "Escape") return isOnWindow ? () => event.target.blur() : cancelDrag;
  if (isDragging()) return undefined;
  const direction = isPlain && (NUDGES[event.code] ?? (isOnWindow && ARROWS[event.key]));
  if (direction) return () => editing.nudge(...direction.map((step) => step * (event.shiftKey ? FAR : 1)));
  if (isPlain && /^[1-9]$/.test(event.key)) return () => editing.take(event.key - 1);
  return COMMANDS.find(([, keys]) => keys.includes(nameOf(event)))?.[3];
}

function onKey(event) {
  const action = !event.altKey && !$("dialog[open]") && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
}

function paint() {
  $("#play use").setAttribute("href", video.paused ? "#i-play" : "#i-pause");
  $("#sound use").setAttribute("href", video.muted ? "#i-muted" : "#i-sound");
  setText($("#time"), clock(state.time, 3));
  setText($("#frame"), String(state.frame));
  setText($("#shot"), `${numberAt(state.shots, state.time) + 1} of ${state.shots.length}`);
  setText($("#message"), state.message);
  $("#whole-shot").ariaPressed = String(!state.setsKeyframes);
  $("#as-keyframes").ariaPressed = String(state.setsKeyframes);
  $("#keyframe").ariaPressed = String(Boolean(editing.keyframeAtHand()));
  const enabled = { undo: canUndo(), redo: canRedo(), split: editing.canSplit(), join: editing.canJoin() };
  for (const [id, isEnabled] of Object.entries(enabled)) setEnabled($(`#${id}`), isEnabled);
}

export function startControls() {
  for (const [name, keys, id, action] of COMMANDS) {
    const caps = keys.map((key) => make("kbd", { textContent: key }));
    $("#key-list").append(make("div", {}, make("dt", {}, name), make("dd", {}, ...caps)));
    if (!id) continue;
    const button = $(`#${id}`);
    Object.assign(button, { title: `${name} (${keys[0]})`, onclick: () => action() });
    button.ariaLabel = button.textContent.trim() ? null : name;
  }
  $("#whole-shot").onclick = () => editing.setKeyframeMode(false);
  $("#as-keyframes").onclick = () => editing.setKeyframeMode(true);
  $("#copy").onclick = copyCommand;
  document.onkeydown = onKey;
  // Space always plays, so it must not also press the button that was last clicked.
  document.onkeyup = (event) => {
    if (event.key === " " && !$("dialog[open]")) event.preventDefault();
  };
  onRefresh(paint);
}
