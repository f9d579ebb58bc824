// Starts each part of the page.

import { startControls } from "controls.js";
import { $ } from "dom.js";
import { say } from "editing.js";
import { facts, frameAt, output, source } from "facts.js";
import * as history from "history.js";
import { startLists } from "lists.js";
import { startOffers } from "offers.js";
import { panesOf, shotAt } from "path.js";
import { goTo, loadVideo, video } from "player.js";
import { startStage } from "stage.js";
import { onRefresh, replay, state } from "state.js";
import { startTimeline } from "timeline.js";

const ADDRESS_MILLISECONDS = 300; // Browsers limit how often the address may change.
let addressTimer;

/** The playhead's time is kept in the address, for a reload and for links. */
function goToAddress() {
  goTo(frameAt(Number(new URLSearchParams(location.hash.slice(1)).get("t")) + 1e-3 || 0));
}

function keepAddress() {
  clearTimeout(addressTimer);
  if (video.paused) addressTimer = setTimeout(() => window.history.replaceState(null, "", `#t=${state.time}`), ADDRESS_MILLISECONDS);
}

function reload() {
  history.load();
  replay();
}

document.title = $("h1").textContent = facts.name;
$("#sizes").textContent = `${source.width}×${source.height} to ${output.width}×${output.height}`;
onRefresh(() => {
  if (state.pane >= panesOf(shotAt(state.shots, state.time)).length) state.pane = 0;
});
for (const start of [startStage, startOffers, startLists, startTimeline, startControls]) start();
onRefresh(keepAddress);
reload();
if (state.changes.length) say("Your changes from last time are back.");
loadVideo();
goToAddress();
history.onChangeElsewhere(reload);
addEventListener("hashchange", goToAddress);
addEventListener("beforeunload", (event) => !history.isKept && state.changes.length && event.preventDefault());
document.body.ariaBusy = null;
