// The source with its windows, subjects and doubt, and the result beside it. Windows are dragged here.

import { compose, shapeLikeOutput } from "compose.js";
import { $, cleared, keepChildren, make, place, setText } from "dom.js";
import { commit, moveBy, preview, say } from "editing.js";
import { SLACK, countUpTo, doubts, facts, output, source } from "facts.js";
import { doubtAtHand } from "navigation.js";
import { panesAt } from "path.js";
import { isReady, pause, togglePlay } from "player.js";
import { onRefresh, refresh, replay, state } from "state.js";

const DRAG_PIXELS = 5; // A hand that clicks may move this far.
const RESULT_SIDE = 960;
const CORNERS = { nw: [-1, -1], ne: [1, -1], sw: [-1, 1], se: [1, 1] };
const stage = $("#stage");
const result = $("#result");
let drag = null;

const edgesOf = ({ x, y, width, height }) => [
  x / source.width,
  y / source.height,
  (x + width) / source.width,
  (y + height) / source.height,
];

function makeWindow(number) {
  const handles = Object.keys(CORNERS).map((corner) => make("i", { className: corner }));
  const ariaLabel = `Window ${number + 1}. The arrow keys move it, and plus and minus resize it.`;
  const window = make("div", { className: "window", tabIndex: 0, role: "application", ariaLabel }, ...handles);
  window.onfocus = () => {
    state.pane = number;
    say("The arrow keys now move the window. Esc gives them back to the player.");
  };
  return window;
}

function paintWindows(panes) {
  const { context, width, height } = cleared($("#shade"));
  context.fillStyle = "rgb(0 0 0 / 0.5)";
  context.fillRect(0, 0, width, height);
  keepChildren($("#windows"), panes.length, makeWindow).forEach((element, number) => {
    const [left, top, right, bottom] = edgesOf(panes[number].window);
    context.clearRect(left * width, top * height, (right - left) * width, (bottom - top) * height);
    place(element, left, top, right, bottom);
    element.classList.toggle("chosen", number === state.pane);
    element.style.zIndex = Math.round(100 * (1 - (right - left) * (bottom - top))); // A small one can still be grasped.
  });
}

function paintSubjects() {
  const row = Math.max(countUpTo(facts.subjects, state.time + SLACK, ([time]) => time) - 1, 0);
  const [, marks] = facts.subjects[row];
  const makeSubject = () => make("div", { className: "subject" }, make("span"));
  keepChildren($("#subjects"), marks.length, makeSubject).forEach((element, number) => {
    const [letter, left, top, right, bottom, speaks] = marks[number];
    place(element, Math.max(left, 0), Math.max(top, 0), Math.min(right, 1), Math.min(bottom, 1));
    setText(element.firstChild, letter);
    element.classList.toggle("speaks", speaks);
  });
}

function paintDoubt() {
  const number = doubtAtHand()?.number;
  const box = state.settled.has(number) ? null : doubts[number]?.box;
  $("#mark").hidden = !box;
  if (box) place($("#mark"), box.left, box.top, box.right, box.bottom);
}

function paint() {
  const panes = panesAt(state.shots, state.time);
  paintWindows(panes);
  paintSubjects();
  paintDoubt();
  if (!isReady()) return;
  compose(result, panes);
  result.dataset.frame = state.frame;
}

/** A corner moves while the opposite one stays. The window's shape decides which way counts for more. */
function resizeTo(across, down) {
  const { corner, window } = drag;
  const [wider, taller] = [(corner[0] * across) / window.width, (corner[1] * down) / window.height];
  const scale = Math.max(1 + (Math.abs(wider) > Math.abs(taller) ? wider : taller), 0.05);
  const [x, y] = [corner[0] * window.width, corner[1] * window.height].map((side) => (side * (scale - 1)) / 2);
  return { kind: "resize", scale, x, y };
}

stage.onpointerdown = (event) => {
  if (event.button !== 0 || !event.isPrimary) return;
  const pane = [...$("#windows").children].indexOf(event.target.closest(".window"));
  drag = { from: [event.clientX, event.clientY], pane, corner: CORNERS[event.target.className], change: null };
  stage.setPointerCapture(event.pointerId);
};

stage.onmousedown = (event) => event.preventDefault(); // A click must not hand the arrow keys to a window.

stage.onpointermove = (event) => {
  if (!drag || drag.pane < 0 || !event.isPrimary) return;
  const moved = [event.clientX - drag.from[0], event.clientY - drag.from[1]];
  if (!drag.change) {
    if (Math.hypot(...moved) < DRAG_PIXELS) return;
    pause();
    drag.window = panesAt(state.shots, state.time)[drag.pane]?.window;
    if (!drag.window) return; // The shot has ended meanwhile.
    state.pane = drag.pane;
  }
  const [across, down] = moved.map((pixels) => (pixels * source.width) / stage.clientWidth);
  drag.change = drag.corner ? resizeTo(across, down) : moveBy(across, down);
  preview(drag.change);
};

stage.onpointerup = (event) => {
  if (!drag || !event.isPrimary) return;
  if (drag.change) commit(drag.change);
  else togglePlay();
  drag = null;
};

export function cancelDrag() {
  if (!drag) return;
  drag = null;
  replay();
  say("");
}

export const isDragging = () => Boolean(drag?.change);

export function startStage() {
  document.body.style.setProperty("--source", source.width / source.height);
  document.body.style.setProperty("--output", output.width / output.height);
  shapeLikeOutput(result, Math.min(RESULT_SIDE, Math.max(output.width, output.height)));
  stage.onpointercancel = cancelDrag;
  result.onclick = togglePlay;
  new ResizeObserver(refresh).observe(stage);
  onRefresh(paint);
}
