// Draws the output's picture, as render/window.py does.

import { make } from "dom.js";
import { facts, output, source } from "facts.js";
import { video } from "player.js";

const BACKDROP_SIDE = 80;
const BACKDROP_SIGMA = 1.25;
const BACKDROP_SHADE = 0.4;
const [backdrop, spare] = [make("canvas"), make("canvas")];

/** Gives a canvas the output's shape. */
export function shapeLikeOutput(canvas, longSide) {
  const scale = longSide / Math.max(output.width, output.height);
  canvas.width = Math.max(Math.round(output.width * scale), 1);
  canvas.height = Math.max(Math.round(output.height * scale), 1);
}

function drawWindow(context, { x, y, width, height }, ...place) {
  const [across, down] = [video.videoWidth / source.width, video.videoHeight / source.height];
  context.drawImage(video, x * across, y * down, width * across, height * down, ...place);
}

/** A running mean of shifted copies, since not every browser's canvas has a blur. */
function blur(from, to, across, down) {
  const context = to.getContext("2d");
  let total = 0;
  for (const shift of [0, -1, 1, -2, 2, -3, 3]) {
    const weight = Math.exp(-((shift / BACKDROP_SIGMA) ** 2) / 2);
    total += weight;
    context.globalAlpha = weight / total;
    context.drawImage(from, shift * across, shift * down);
  }
  context.globalAlpha = 1;
}

function drawBackdrop(context, window) {
  const scale = BACKDROP_SIDE / Math.max(window.width, window.height);
  const [width, height] = [window.width, window.height].map((side) => Math.max(Math.round(side * scale), 1));
  for (const canvas of [backdrop, spare]) Object.assign(canvas, { width, height });
  drawWindow(backdrop.getContext("2d"), window, 0, 0, width, height);
  blur(backdrop, spare, 1, 0);
  blur(spare, backdrop, 0, 1);
  const whole = context.canvas;
  const cover = Math.max(whole.width / width, whole.height / height);
  context.drawImage(backdrop, (whole.width - cover * width) / 2, (whole.height - cover * height) / 2, cover * width, cover * height);
}

export function compose(canvas, panes) {
  const context = canvas.getContext("2d");
  const filled = panes.reduce((sum, { into }) => sum + into.width * into.height, 0);
  if (filled !== output.width * output.height) {
    if (!facts.padding) drawBackdrop(context, panes[0].window);
    context.fillStyle = facts.padding ?? `rgb(0 0 0 / ${BACKDROP_SHADE})`;
    context.fillRect(0, 0, canvas.width, canvas.height);
  }
  const [across, down] = [canvas.width / output.width, canvas.height / output.height];
  for (const { window, into } of panes) {
    const [x, y] = [Math.round(into.x * across), Math.round(into.y * down)];
    const size = [Math.round((into.x + into.width) * across) - x, Math.round((into.y + into.height) * down) - y];
    drawWindow(context, window, x, y, ...size);
  }
}
