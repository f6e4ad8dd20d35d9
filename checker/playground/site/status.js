// The line that says what the checker is doing, with Stop.
import { the } from "./dom.js";

const WORDS = {
  loading: "Loading the checker…",
  checking: "Checking…",
  advising: "Looking for repairs…",
  stopped: "Stopped.",
  done: "",
};
let phase = "loading", detail;
const tasks = [];

function paint() {
  document.body.dataset.phase = phase;
  document.body.classList.toggle("busy", tasks.length > 0 || ["checking", "advising"].includes(phase));
  the("doing").textContent = detail ?? tasks.at(-1) ?? WORDS[phase];
}

export const currentPhase = () => phase;

export function setPhase(next, words) {
  [phase, detail] = [next, words];
  paint();
}

export function showProgress({ loaded, total }) {
  if (phase !== "loading") return;
  const megabytes = bytes => Math.round(bytes / 1e6);
  if (loaded < total) the("progress").value = loaded / total;
  else the("progress").removeAttribute("value");
  setPhase(phase, loaded < total ? `Loading the checker: ${megabytes(loaded)} of ${megabytes(total)} MB` : "Starting the checker…");
}

/** Says `words`, and offers Stop, until the promise is settled. */
export function during(words, promise) {
  tasks.push(words);
  paint();
  return promise.finally(() => {
    tasks.splice(tasks.indexOf(words), 1);
    paint();
  });
}
