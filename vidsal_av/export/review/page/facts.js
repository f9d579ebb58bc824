// What the page was told when it was written, and how frames and times relate.

const element = document.querySelector("#facts");
export const facts = JSON.parse(element.textContent);
export const planKey = element.dataset.key;
export const { source, output, doubts } = facts.path;
export const lastFrame = facts.times.length - 1;

export const SLACK = 5e-4; // Seconds. A shot's start may be written to the nearest millisecond.
export const FOREVER = 1e9;

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** How many of the sorted items have a value of at most `limit`. */
export function countUpTo(items, limit, valueOf = (item) => item) {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (valueOf(items[middle]) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** When a frame starts. The one past the last starts at the video's end. */
export const timeOf = (frame) => facts.times[frame] ?? facts.end;

/** The frame that shows at a time. */
export const frameAt = (time) => Math.max(countUpTo(facts.times, time + SLACK) - 1, 0);

/** The first frame of a shot that starts at a time. */
export const frameFrom = (time) => countUpTo(facts.times, time - SLACK - 1e-9);

export function clock(time, decimals = 2) {
  const rounded = Number(Math.max(time, 0).toFixed(decimals));
  const hours = Math.floor(rounded / 3600);
  const minutes = Math.floor(rounded / 60) % 60;
  const seconds = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${seconds}` : `${minutes}:${seconds}`;
}

/** A stretch of the path, as far as the video has frames for it. */
export const clockSpan = ({ start, end }) => `${clock(timeOf(frameFrom(start)))}–${clock(timeOf(frameFrom(end)))}`;
