// The lists of doubts and of changes, and the note on the doubt at hand.

import { labelOf } from "changes.js";
import { $, icon, keepChildren, make, setText } from "dom.js";
import { reveal, takeBack } from "editing.js";
import { clock, clockSpan, doubts, facts, timeOf } from "facts.js";
import { doubtAtHand, goToDoubt, shownDoubts } from "navigation.js";
import { onRefresh, state } from "state.js";

const listed = { changes: null, settled: null, doubt: null };

const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

function makeDoubt(doubt) {
  const texts = [make("time", { textContent: clock(timeOf(doubt.first), 1) }), make("span", {}, capitalised(doubts[doubt.number].reason))];
  return make("li", {}, make("button", { tabIndex: -1, onclick: () => goToDoubt(doubt) }, make("i"), ...texts));
}

function paintDoubts() {
  const atHand = doubtAtHand();
  if (listed.settled === state.settled && listed.doubt === atHand) return;
  Object.assign(listed, { settled: state.settled, doubt: atHand });
  const list = $("#doubts");
  shownDoubts.forEach((doubt, place) => {
    const button = list.children[place].firstChild;
    button.classList.toggle("settled", state.settled.has(doubt.number));
    button.ariaCurrent = doubt === atHand ? "true" : null;
    button.tabIndex = doubt === (atHand ?? shownDoubts[0]) ? 0 : -1; // Tab need not pass through a hundred.
    if (doubt === atHand) button.scrollIntoView({ block: "nearest" });
  });
  const open = shownDoubts.filter(({ number }) => !state.settled.has(number)).length;
  for (const count of document.querySelectorAll(".doubt-count")) setText(count, String(open));
}

function makeChange(place) {
  const change = () => state.changes.at(-1 - place);
  const go = make("button", { onclick: () => reveal(change()) }, make("time"), make("span"));
  return make("li", {}, go, make("button", { className: "plain", title: "Take back", onclick: () => takeBack(change()) }, icon("close")));
}

/** The newest comes first. */
function paintChanges() {
  if (listed.changes === state.changes) return;
  listed.changes = state.changes;
  keepChildren($("#changes"), state.changes.length, makeChange).forEach((item, place) => {
    const change = state.changes.at(-1 - place);
    setText(item.querySelector("time"), clock(change.time, 1));
    setText(item.querySelector("span"), labelOf(change));
    item.firstChild.title = clockSpan(change.reach);
    item.lastChild.ariaLabel = `Take back: ${labelOf(change)} at ${clock(change.time)}`;
  });
  for (const count of document.querySelectorAll(".change-count")) setText(count, String(state.changes.length));
}

function paintNote() {
  const number = doubtAtHand()?.number;
  const doubt = doubts[number];
  const isOpen = Boolean(doubt) && !state.settled.has(number);
  const mend = isOpen && facts.mends[number];
  $("#note").className = isOpen ? "open" : doubt ? "settled" : "";
  $("#mend").hidden = !mend;
  $("#accept").hidden = !isOpen;
  setText($("#reason"), doubt ? capitalised(doubt.reason) : "No doubt here");
  if (mend) setText($("#advice"), `To mend it, ${mend.name} for ${clockSpan({ start: mend.start, end: mend.end ?? Infinity })}.`);
  else if (isOpen) setText($("#advice"), "To mend it, choose another framing or drag the window.");
  else setText($("#advice"), doubt ? "Settled." : "Choose a framing, or drag the window or its corners.");
}

export function startLists() {
  $("#doubts").append(...shownDoubts.map(makeDoubt));
  const tabs = [...document.querySelectorAll("#tabs button")];
  for (const tab of tabs) {
    tab.onclick = () => {
      $("aside").dataset.shows = tab.value;
      for (const each of tabs) each.ariaPressed = String(each === tab);
    };
  }
  for (const paint of [paintDoubts, paintChanges, paintNote]) onRefresh(paint);
}
