// A link holds its document after the #, which a browser sends to no server.
import { Inflate, deflateSync, strFromU8, strToU8 } from "fflate";
import { asDocument } from "./documents.js";

const START = "#text=", MOST_BYTES = 10_000_000, CHUNK = 1024;

export const isLink = hash => hash.startsWith(START);

export function linkTo({ title, file, files }) {
  const packed = deflateSync(strToU8(JSON.stringify({ title, file, files })), { level: 9 });
  const letters = btoa(strFromU8(packed, true)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return new URL(START + letters, location).href;
}

/** Null if the link is damaged. */
export function documentOf(hash) {
  try {
    const packed = strToU8(atob(hash.slice(START.length).replaceAll("-", "+").replaceAll("_", "/")), true);
    let json = "", size = 0;
    const decoder = new TextDecoder(), inflater = new Inflate(bytes => {
      if ((size += bytes.length) > MOST_BYTES) throw new RangeError();
      json += decoder.decode(bytes, { stream: true });
    });
    for (let at = 0; at < packed.length; at += CHUNK) inflater.push(packed.subarray(at, at + CHUNK), at + CHUNK >= packed.length);
    return asDocument(JSON.parse(json));
  } catch {
    return null;
  }
}
