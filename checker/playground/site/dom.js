// The ids of the page all have a hyphen, which the name of a block cannot have.
export const the = name => document.getElementById(`the-${name}`);
export const all = (selector, root = document) => [...root.querySelectorAll(selector)];

/** Strings among the children stay text. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Words with source between backticks. */
export const withCode = words => words.split("`").map((part, n) => (n % 2 ? element("code", {}, part) : part));

let fading;
export function tell(words) {
  the("notice").replaceChildren(...withCode(words));
  the("notice").hidden = false;
  clearTimeout(fading);
  fading = setTimeout(() => (the("notice").hidden = true), 3000 + 50 * words.length);
}

export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Where the clipboard is closed, as on a host without https, the text is shown to be copied by hand. */
export async function copy(text, confirmation = "Copied.") {
  try {
    await navigator.clipboard.writeText(text);
    tell(confirmation);
  } catch {
    const box = the("copying").querySelector("textarea");
    box.value = text;
    the("copying").showModal();
    box.select();
  }
}
