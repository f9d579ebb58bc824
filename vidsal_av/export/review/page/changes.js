// Each kind of change, as a function from shots to shots.
//
// A change is plain data with a `kind`, and the `start` and `end` of the stretch that it was made for. The path is
// the plan with every change applied in turn, so any one of them can be taken back.

import { SLACK, FOREVER, clamp, countUpTo, facts, output, source } from "facts.js";
import { even, numberAt, panesAt, panesOf, shotAt, straightPlace, withPane } from "path.js";

export const PLANNED = "As planned";
const CLEARED_SECONDS = 0.45; // The planner's keyframes that are nearer to a person's would make the window jerk.

/** The ways to frame the planned shot at a time. */
export function offersAt(time) {
  const planned = facts.path.shots;
  const number = numberAt(planned, time);
  const shot = planned[number];
  const own = { name: PLANNED, start: shot.start, end: planned[number + 1]?.start, shots: [shot] };
  return [own, ...facts.runnersUp[number]];
}

/** The part of a shot within a stretch. A keyframe beyond each end stays, so that the motion does too. */
function trimmed(shot, start, end) {
  const kept = (keys) => {
    const [first, last] = [start, end].map((time) => countUpTo(keys, time, (key) => key.time));
    return keys.slice(Math.max(first - 1, 0), last + 2);
  };
  const trimPane = (result, pane, number) => withPane(result, number, { keyframes: kept(pane.keyframes) });
  return panesOf(shot).reduce(trimPane, { ...shot, start });
}

function withCutAt(shots, time) {
  const number = numberAt(shots, time);
  const shot = shots[number];
  if (time >= FOREVER || time <= shot.start + SLACK) return shots;
  return shots.toSpliced(number, 1, trimmed(shot, shot.start, time), trimmed(shot, time, FOREVER));
}

const countBefore = (shots, time) => countUpTo(shots, time - SLACK, (shot) => shot.start);

function within(shots, start, end) {
  const cut = withCutAt(withCutAt(shots, start), end);
  return cut.slice(countBefore(cut, start), countBefore(cut, end));
}

/** The shots, with `replace` applied to the list of those within a stretch. */
function replaced(shots, { start, end }, replace) {
  const cut = withCutAt(withCutAt(shots, start), end);
  const [first, last] = [countBefore(cut, start), countBefore(cut, end)];
  return first < last ? cut.toSpliced(first, last - first, ...replace(cut.slice(first, last))) : shots;
}

function withOffer(shots, offer, start, end) {
  const span = { start: Math.max(start, offer.start), end: Math.min(end, offer.end ?? FOREVER) };
  const offered = within(offer.shots, span.start, span.end).map((shot) => ({ ...shot, origin: offer.name }));
  if (!offered.length) return shots;
  return replaced(shots, span, ([first]) => offered.with(0, { ...offered[0], start: first.start }));
}

/** The shots, with one pane edited in each that lies in the change's stretch. */
function withEditedPane(shots, change, edit) {
  const edited = (shot) => {
    const pane = panesOf(shot)[change.pane];
    return pane ? { ...withPane(shot, change.pane, edit(pane, shot)), origin: null } : shot;
  };
  return replaced(shots, change, (own) => own.map(edited));
}

/** A keyframe on even pixels, which keep a resting window sharp, and within the picture. */
const placed = (key, x, y, { width, height }) => ({
  ...key,
  x: clamp(2 * Math.round(x / 2), 0, source.width - width),
  y: clamp(2 * Math.round(y / 2), 0, source.height - height),
});

/** A lone window may outgrow the picture on one side, and is then padded. Any other keeps its shape. */
function scaled(pane, shot, scale) {
  const shape = pane.into ?? output;
  const aspect = shape.width / shape.height;
  const mayPad = pane === shot && !shot.into && !shot.panes.length;
  const isWide = pane.width > pane.height * aspect;
  const limits = { ...source };
  if (mayPad && pane.pad) Object.assign(limits, isWide ? { height: pane.height } : { width: pane.width });
  const most = (mayPad ? Math.max : Math.min)(limits.width, limits.height * aspect);
  const least = Math.min(most, 0.1 * Math.min(source.width, source.height * aspect) + 2);
  const span = clamp(Math.max(pane.width, pane.height * aspect) * scale, least, most);
  const size = { width: even(span, limits.width), height: even(span / aspect, limits.height) };
  const isPadded = span > limits.width + 2 || span > limits.height * aspect + 2;
  return pane === shot ? { ...size, pad: mayPad && isPadded } : size;
}

function moved(pane, size, across, down) {
  const [x, y] = [across + (pane.width - size.width) / 2, down + (pane.height - size.height) / 2];
  return { ...size, keyframes: pane.keyframes.map((key) => placed(key, key.x + x, key.y + y, size)) };
}

function withKeyframe(pane, shot, { time, x, y }) {
  const gives = (key) => {
    const apart = Math.abs(key.time - time);
    return apart <= SLACK || (apart < CLEARED_SECONDS && !key.isOwn && key.time > shot.start + SLACK);
  };
  const keys = pane.keyframes.filter((key) => !gives(key));
  // Without a keyframe before it, the new one would move the shot's opening too.
  if (time > shot.start + SLACK && !(keys[0]?.time < time)) {
    const opening = straightPlace(pane, shot.start);
    keys.unshift(placed({ time: shot.start }, opening.x, opening.y, pane));
  }
  const key = placed({ time, isOwn: true }, x - pane.width / 2, y - pane.height / 2, pane);
  return { keyframes: [...keys, key].sort((first, second) => first.time - second.time) };
}

/** The first shot's framing carries on. It goes on moving if the second takes up where it leaves off. */
function joined(first, second) {
  const time = second.start;
  const layout = (shot) => JSON.stringify(panesOf(shot).map(({ width, height, into }) => [width, height, into]));
  const meets = (pane, number) => {
    const [ours, theirs] = [pane, panesOf(second)[number]].map((each) => straightPlace(each, time));
    return Math.hypot(ours.x - theirs.x, ours.y - theirs.y) < 3;
  };
  const goesOn = layout(first) === layout(second) && panesOf(first).every(meets);
  const joinPane = (result, pane, number) => {
    const before = pane.keyframes.filter((key) => key.time < time - SLACK);
    const after = goesOn ? panesOf(second)[number].keyframes.filter((key) => key.time >= time - SLACK) : [];
    const seam = { time, ...straightPlace(pane, time) };
    const keyframes = [...before, ...(after[0]?.time <= time + SLACK ? [] : [seam]), ...after];
    const withoutSeam = keyframes.filter((key) => key !== seam);
    const direct = withoutSeam.length && straightPlace({ keyframes: withoutSeam }, time);
    const needsSeam = !direct || Math.hypot(direct.x - seam.x, direct.y - seam.y) > 0.5;
    return withPane(result, number, { keyframes: needsSeam ? keyframes : withoutSeam });
  };
  return panesOf(first).reduce(joinPane, { ...first, origin: null });
}

const KINDS = {
  take: {
    label: ({ name }) => name,
    apply(shots, { name, start, end }) {
      const planned = facts.path.shots.slice(numberAt(facts.path.shots, start), countBefore(facts.path.shots, end));
      const offers = planned.flatMap((shot) => offersAt(shot.start).filter((offer) => offer.name === name));
      return offers.reduce((result, offer) => withOffer(result, offer, start, end), shots);
    },
  },
  mend: {
    label: ({ doubt }) => `Mended: ${facts.path.doubts[doubt].reason}`,
    apply: (shots, { doubt, start, end }) => withOffer(shots, { ...facts.mends[doubt], name: "Mended" }, start, end),
  },
  accept: {
    label: ({ doubt }) => `Looks fine: ${facts.path.doubts[doubt].reason}`,
    apply: (shots) => shots,
  },
  move: {
    label: () => "Window moved",
    apply: (shots, change) =>
      withEditedPane(shots, change, (pane) => moved(pane, { width: pane.width, height: pane.height }, change.x, change.y)),
  },
  resize: {
    label: () => "Window resized",
    apply: (shots, change) =>
      withEditedPane(shots, change, (pane, shot) => moved(pane, scaled(pane, shot, change.scale), change.x, change.y)),
  },
  hold: {
    label: () => "Window held still",
    apply: (shots, change) =>
      withEditedPane(shots, change, (pane, shot) => {
        const { x, y } = panesAt([shot], change.time)[change.pane].window;
        return { keyframes: [placed({ time: shot.start }, x, y, pane)] };
      }),
  },
  key: {
    label: () => "Keyframe set",
    apply: (shots, change) => withEditedPane(shots, inShot(shots, change), (pane, shot) => withKeyframe(pane, shot, change)),
  },
  unkey: {
    label: () => "Keyframe removed",
    apply: (shots, change) =>
      withEditedPane(shots, inShot(shots, change), ({ keyframes }) => {
        const others = keyframes.filter((key) => Math.abs(key.time - change.keyTime) > SLACK);
        return { keyframes: others.length ? others : keyframes };
      }),
  },
  split: {
    label: () => "Shot split",
    apply: (shots, { time }) => withCutAt(shots, time),
  },
  join: {
    label: () => "Shots joined",
    apply(shots, { start }) {
      const number = numberAt(shots, start);
      if (number === 0 || Math.abs(shots[number].start - start) > SLACK) return shots;
      return shots.toSpliced(number - 1, 2, joined(shots[number - 1], shots[number]));
    },
  },
};

/** A keyframe belongs to whatever shot now holds its time. */
function inShot(shots, change) {
  const end = shots[numberAt(shots, change.time) + 1]?.start ?? FOREVER;
  return { ...change, start: shotAt(shots, change.time).start, end };
}

export const applied = (shots, change) => KINDS[change.kind].apply(shots, change);

export const labelOf = (change) => KINDS[change.kind].label(change);
