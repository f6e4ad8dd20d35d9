// A document is { title, files: { name: text }, file }, and has an id once it is the user's own.
// Each has its own key in the browser's storage, so two tabs with two documents do not disturb each other.

const PREFIX = "bnd:document:", CURRENT = "bnd:current", SECONDS = "bnd:seconds";

export const isManuscript = name => /\.(tex|ltx|latex|md|markdown|qmd|rmd)$/i.test(name);
export const isCheckable = name => isManuscript(name) || /\.bnd$/i.test(name);

const BLOCK = /^\s*(import\s+["\w]|(theorem|refute|lemma|kind|estimate|arrow)\s[^$\n]*\{|(given|show|assume)\s)/m;
const LATEX = /^[^#\n]*(\\begin\{|\\documentclass|\\\[|\\\(|\$[^$]+\$)/m;

/** Whether a part of a paper was pasted where blocks are expected. */
export const isPastedProse = (name, text) => !isManuscript(name) && LATEX.test(text) && !BLOCK.test(text);

/** Only the fields of a document, from data that anyone may have written. Null if it is none. */
export function asDocument(data) {
  const entries = Object.entries(data?.files ?? {});
  const isPlain = name => name.length < 300 && !/^\/|(^|\/)\.\.(\/|$)|[\0-\x1f\\]/.test(name);
  if (!entries.every(([name, text]) => isPlain(name) && typeof text === "string")) return null;
  if (!entries.some(([name]) => name === data.file && isCheckable(name))) return null;
  const files = entries.map(([name, text]) => [name, text.toWellFormed().replace(/\r\n?/g, "\n")]);
  return { title: String(data.title ?? data.file).slice(0, 200), file: data.file, files: Object.fromEntries(files) };
}

// Storage may be full, or closed altogether.
function attempt(work, otherwise = null) {
  try {
    return work();
  } catch {
    return otherwise;
  }
}

function read(storage, key) {
  const data = attempt(() => JSON.parse(storage().getItem(key))), document = asDocument(data);
  return document && { ...document, id: data.id, saved: data.saved };
}

const stored = id => read(() => localStorage, PREFIX + id);

/** False if the browser does not keep it. */
export function save(document) {
  // If another tab has changed it since, both versions are kept.
  const isOvertaken = document.id && (stored(document.id)?.saved ?? document.saved) !== document.saved;
  if (!document.id || isOvertaken) document.id = crypto.getRandomValues(new Uint32Array(2)).join("-");
  const saved = Math.max(Date.now(), (document.saved ?? 0) + 1);
  if (attempt(() => localStorage.setItem(PREFIX + document.id, JSON.stringify({ ...document, saved })), false) === false) return false;
  document.saved = saved;
  remember(document);
  return true;
}

/** What a reload opens. An example that was not changed is not among the user's own. */
export function remember(document) {
  const value = JSON.stringify(document.id ? { id: document.id, file: document.file } : document);
  attempt(() => [sessionStorage, localStorage].forEach(storage => storage.setItem(CURRENT, value)));
}

export function current() {
  const data = attempt(() => JSON.parse(sessionStorage.getItem(CURRENT) ?? localStorage.getItem(CURRENT)));
  const own = data?.id ? stored(data.id) : asDocument(data);
  return own && Object.hasOwn(own.files, data.file) ? { ...own, file: data.file } : own;
}

export function ownDocuments() {
  const keys = attempt(() => Object.keys(localStorage), []).filter(key => key.startsWith(PREFIX));
  return keys.map(key => read(() => localStorage, key)).filter(Boolean).sort((a, b) => b.saved - a.saved);
}

/** The first such title that no kept document has. */
export function untitled() {
  const taken = new Set(ownDocuments().map(document => document.title));
  for (let number = 1; ; number++) if (!taken.has(`Untitled ${number}`)) return `Untitled ${number}`;
}

export const forget = ({ id }) => attempt(() => localStorage.removeItem(PREFIX + id));
export const storedSeconds = () => Number(attempt(() => localStorage.getItem(SECONDS)));
export const storeSeconds = seconds => attempt(() => localStorage.setItem(SECONDS, seconds));
