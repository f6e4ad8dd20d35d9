// Bundles the scripts and styles. The first argument is the folder of what build.py has generated.
import { basename, join } from "node:path";
import { build } from "esbuild";

const [generated, site] = process.argv.slice(2);
const common = {
  bundle: true,
  minify: true,
  target: "es2022",
  outdir: join(site, "assets"),
  entryNames: "[name]-[hash]",
  alias: { generated },
  loader: { ".woff2": "file" },
  metafile: true,
  logLevel: "error",
};
const worker = await build({ ...common, entryPoints: ["site/worker.js"], format: "esm", external: ["node:*", "ws"] });
const WORKER = JSON.stringify(`assets/${basename(Object.keys(worker.metafile.outputs)[0])}`);
await build({ ...common, entryPoints: ["site/main.js"], format: "iife", define: { WORKER } });
