// Files from the user's computer, or the .zip that Overleaf gives, as one document.
import { unzipSync } from "fflate";
import { asDocument, isCheckable } from "./documents.js";

const MOST_BYTES = 10_000_000;
const isWanted = name => (isCheckable(name) || /\.(sty|cls)$/i.test(name)) && !/(^|\/)(\.|__MACOSX)/.test(name);

function decoded(bytes) {
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("latin1").decode(bytes); // as in many an older manuscript
  }
}

/** The main file of a manuscript, or else one that has a block. */
function mainOf(files) {
  const rank = name => 4 * /^[^%\n]*\\documentclass/m.test(files[name]) + 2 * /\.bnd$/i.test(name) + /\bbnd\b/.test(files[name]);
  return Object.keys(files).filter(isCheckable).sort((a, b) => rank(b) - rank(a))[0];
}

/** Throws an error whose message is for the user. */
export async function documentFrom(uploads) {
  const files = {};
  let total = 0;
  const takes = (name, size) => isWanted(name) && (total += size) <= MOST_BYTES;
  for (const upload of uploads) {
    const isArchive = /\.zip$/i.test(upload.name);
    if (!isArchive && !takes(upload.name, upload.size)) continue;
    try {
      const bytes = new Uint8Array(await upload.arrayBuffer());
      const parts = isArchive ? unzipSync(bytes, { filter: own => takes(own.name, own.originalSize) }) : { [upload.name]: bytes };
      for (const [name, content] of Object.entries(parts)) files[name] = decoded(content);
    } catch {
      throw new Error(`${upload.name} could not be read.`);
    }
  }
  if (total > MOST_BYTES) throw new Error("That is more than 10 MB of text, which is the limit.");
  const file = mainOf(files), document = asDocument({ title: uploads.length === 1 ? uploads[0].name : file, file, files });
  if (!document) throw new Error("bnd reads .tex, .bnd and .md files, and a .zip that has some.");
  return document;
}
