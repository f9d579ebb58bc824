// Gives the path as a file, and the command that renders it.

import { $, make, setText } from "dom.js";
import { doubts, facts } from "facts.js";
import { pathText } from "path.js";
import { pause } from "player.js";
import { state } from "state.js";

/** FNV-1a. With it in the name, the command cannot render an older file by mistake. */
function checksum(text) {
  let sum = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) sum = Math.imul(sum ^ text.charCodeAt(index), 0x01000193);
  return (sum >>> 8).toString(16).padStart(6, "0");
}

export function save() {
  pause();
  const text = pathText(state.shots, doubts.filter((_, number) => !state.settled.has(number)));
  const download = `${facts.stem}-${checksum(text)}.json`;
  make("a", { download, href: URL.createObjectURL(new Blob([text], { type: "application/json" })) }).click();
  setText($("#saved-name"), download);
  setText($("#copy span"), "Copy the command");
  $("#command").value = `${facts.command} ${download}`;
  $("#saved").showModal();
}

export async function copyCommand() {
  $("#command").select();
  try {
    await navigator.clipboard.writeText($("#command").value);
    setText($("#copy span"), "Copied");
  } catch {
    setText($("#copy span"), "Press Ctrl+C to copy");
  }
}
