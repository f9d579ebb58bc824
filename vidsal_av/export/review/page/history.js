// The list of changes, with undo and redo. The browser keeps it, so that it outlasts a reload.
//
// It is a log of steps. Each adds a change, removes one, or does both.

import { planKey } from "facts.js";

const KEY = `vidsal-review-1-${planKey}`;
let steps = [];
let done = 0;
export let isKept = true;

export function load() {
  try {
    ({ steps, done } = JSON.parse(localStorage.getItem(KEY)) ?? { steps: [], done: 0 });
  } catch {
    isKept = false;
  }
}

function keep() {
  try {
    localStorage.setItem(KEY, JSON.stringify({ steps, done }));
    isKept = true;
  } catch {
    isKept = false;
  }
}

/** The changes that stand, and would after one more step. Each has the number of its step as its `id`. */
export function changes(next) {
  const standing = new Map();
  for (const [id, { add, remove }] of [...steps.slice(0, done), ...(next ? [next] : [])].entries()) {
    standing.delete(remove);
    if (add) standing.set(id, { ...add, id });
  }
  return [...standing.values()];
}

export function record(step) {
  steps = [...steps.slice(0, done++), step];
  keep();
}

export const canUndo = () => done > 0;

export const canRedo = () => done < steps.length;

/** Goes one step back or forward, and gives the change that this concerns. */
export function travel(by) {
  const step = steps[by < 0 ? done - 1 : done];
  done += by;
  keep();
  return step.add ?? steps[step.remove].add;
}

/** The same page may be open in another tab. */
export function onChangeElsewhere(listener) {
  addEventListener("storage", (event) => event.key === KEY && listener());
}
