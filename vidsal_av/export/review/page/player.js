// Plays the page's copy of the source, and keeps `state.frame` on the frame that shows.

import { clamp, facts, frameAt, lastFrame, timeOf } from "facts.js";
import { paintNow, refresh, state } from "state.js";

export const video = document.querySelector("video");
const pictureListeners = [];
let isSeekDue = false;

/** A browser may round a time, so the frame is asked for a little after its start. */
function seek() {
  isSeekDue = video.seeking || video.readyState === 0;
  const margin = Math.min((timeOf(state.frame + 1) - state.time) / 2, 0.02);
  if (!isSeekDue) video.currentTime = state.time + margin - facts.zero;
}

export function goTo(frame) {
  state.frame = clamp(frame, 0, lastFrame);
  seek();
  refresh();
}

export function pause() {
  if (video.paused) return;
  video.pause();
  goTo(state.frame); // The video may have run on past the frame that was last drawn.
}

export function togglePlay() {
  if (!video.paused) return pause();
  if (state.frame === lastFrame) goTo(0);
  video.play().catch(() => {}); // A pause may come before it has started.
  refresh();
}

/** Whether the video has the picture of `state.frame`. */
export const isReady = () => video.readyState >= 2 && !video.seeking && !isSeekDue;

export const onPicture = (listener) => pictureListeners.push(listener);

function onFrame(_now, { mediaTime }) {
  video.requestVideoFrameCallback(onFrame);
  if (!video.paused && isReady()) state.frame = frameAt(mediaTime + facts.zero + 1e-3);
  for (const listener of pictureListeners) listener();
  paintNow();
}

const decoded = (text) => Uint8Array.fromBase64?.(text) ?? Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

export function loadVideo() {
  const parts = [];
  for (const element of document.querySelectorAll("template.video")) {
    parts.push(decoded(element.content.textContent));
    element.remove();
  }
  video.src = URL.createObjectURL(new Blob(parts, { type: "video/mp4" }));
  video.requestVideoFrameCallback(onFrame);
  video.onloadedmetadata = video.onseeked = () => (isSeekDue ? seek() : refresh());
  video.onloadeddata = video.onplay = video.onpause = refresh;
  video.onended = () => {
    state.frame = lastFrame;
    refresh();
  };
  video.onerror = () => {
    state.message = "This browser cannot play H.264 video, which the page holds.";
    refresh();
  };
}
