// The ways to frame the shot at hand, as small pictures.

import { offersAt } from "changes.js";
import { compose, shapeLikeOutput } from "compose.js";
import { $, keepChildren, make, setText } from "dom.js";
import { spanToTake, take } from "editing.js";
import { panesAt, shotAt } from "path.js";
import { isReady, onPicture, video } from "player.js";
import { onRefresh, refresh, state } from "state.js";

const SIDE = 224;
const FRAMES_BETWEEN = 6; // While the video plays, the pictures are drawn this seldom.
let drawn = { frame: -1, shot: null };

function makeOffer(number) {
  const canvas = make("canvas");
  shapeLikeOutput(canvas, SIDE);
  const key = make("kbd", { textContent: number + 1, hidden: number > 8, ariaHidden: "true" });
  const button = make("button", { className: "offer", onclick: () => take(number) }, canvas, make("span"), key);
  button.onpointerenter = button.onfocus = () => {
    state.reach = spanToTake();
    refresh();
  };
  return button;
}

function paint() {
  const offers = offersAt(state.time);
  const { origin } = shotAt(state.shots, state.time);
  const buttons = keepChildren($("#offers"), offers.length, makeOffer);
  buttons.forEach((button, number) => {
    setText(button.querySelector("span"), offers[number].name);
    button.ariaPressed = String(offers[number].name === origin);
  });
  const [shot] = offers[0].shots;
  const isFresh = shot === drawn.shot && Math.abs(state.frame - drawn.frame) < (video.paused ? 1 : FRAMES_BETWEEN);
  if (!isReady() || isFresh) return;
  buttons.forEach((button, number) => compose(button.firstChild, panesAt(offers[number].shots, state.time)));
  drawn = { frame: state.frame, shot };
}

export function startOffers() {
  onRefresh(paint);
  onPicture(() => {
    if (video.paused) drawn.shot = null; // A browser may say that it has sought before it has the picture.
  });
}
