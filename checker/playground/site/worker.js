// Runs bnd under Pyodide, away from the page.
import { instance as loadGraphviz } from "@viz-js/viz";
import { unzipSync, unzlibSync } from "fflate";
import runtime from "generated/runtime.json";
import { loadPyodide } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";

const SIGINT = 2, TICK_MS = 100, READS_PER_LOOK = 64;
const DRAWS = ["part", "map", "report"];
const address = url => new URL(`../${url}`, import.meta.url).href;
const eager = runtime.packs.filter(pack => pack.isEager), later = runtime.packs.filter(pack => !pack.isEager);
const total = [runtime.interpreter, runtime.standardLibrary, ...eager].reduce((sum, own) => sum + own.size, 0);
const plainFetch = fetch;
let pyodide, graphviz, ticket, hasTickets, loaded = 0;

async function fetched(url) {
  const response = await plainFetch(url);
  if (!response.ok) throw new Error(`${url} could not be fetched (${response.status})`);
  return response;
}

async function count(response) {
  for (const reader = response.body.getReader(); ;) {
    const { done, value } = await reader.read();
    if (done) return;
    postMessage({ kind: "progress", loaded: (loaded += value.length), total });
  }
}

// Pyodide fetches its own two files. This counts them too, and supplies a type that some hosts leave out.
self.fetch = async url => {
  const isInterpreter = String(url).endsWith(".wasm"), type = "application/wasm";
  const response = await fetched(isInterpreter ? address(runtime.interpreter.url) : url).catch(fail);
  count(response.clone()).catch(fail);
  const isMislabelled = isInterpreter && response.headers.get("content-type") !== type;
  return isMislabelled ? new Response(response.body, { headers: { "content-type": type } }) : response;
};

// The page then ends this worker, so whatever waits for the result may wait for ever.
function fail(error) {
  postMessage({ kind: "failed", message: String(error.message ?? error).trim().split("\n").at(-1) });
  return new Promise(() => {});
}

function fetchedNow(url) {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.responseType = "arraybuffer";
  try {
    request.send();
  } catch {
    return null;
  }
  return request.status === 200 ? request.response : null;
}

function install(files) {
  for (const [name, content] of Object.entries(files)) {
    const path = `${pyodide.site}/${name}`;
    pyodide.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    pyodide.FS.writeFile(path, content, { canOwn: true });
  }
}

const forPython = {
  send: json => postMessage(JSON.parse(json)),
  graphviz: dot => graphviz.renderString(dot, { format: "json0" }),

  // A busy worker gets no messages, and shared memory needs headers that a static host may not send. So the
  // page revokes the address of a blob when it calls, which a synchronous request can see.
  isCalling: () => hasTickets && !fetchedNow(ticket),

  provide(module) {
    const pack = later.find(own => own.modules.includes(module) && !own.isInstalled);
    if (!pack) return false;
    postMessage({ kind: "fetching", isOn: true });
    const bytes = pack.bytes ?? fetchedNow(address(pack.url));
    if (!bytes) {
      fail(`${address(pack.url)} could not be fetched`);
      return false;
    }
    install(unzipSync(unzlibSync(new Uint8Array(bytes))));
    Object.assign(pack, { isInstalled: true, bytes: null });
    postMessage({ kind: "fetching", isOn: false });
    return true;
  },
};

// Python reads this "buffer" as it runs, and takes what it finds for a signal.
function ticker() {
  let reads = 0, last = 0;
  return {
    get 0() {
      if (++reads % READS_PER_LOOK || performance.now() - last < TICK_MS) return 0;
      last = performance.now();
      postMessage({ kind: "alive" });
      return SIGINT;
    },
    set 0(_) {},
  };
}

// All are fetched whatever the text needs, so the host learns nothing from the requests.
async function fetchTheRest() {
  for (const pack of later) {
    const bytes = await fetched(address(pack.url)).then(own => own.arrayBuffer()).catch(() => null);
    if (!pack.isInstalled) pack.bytes = bytes;
  }
}

async function unpack({ url }) {
  const stream = (await fetch(address(url))).body.pipeThrough(new DecompressionStream("deflate"));
  return unzipSync(new Uint8Array(await new Response(stream).arrayBuffer()));
}

async function start() {
  const unpacked = eager.map(unpack);
  pyodide = await loadPyodide({
    createPyodideModule,
    indexURL: address("assets/"),
    stdLibURL: address(runtime.standardLibrary.url),
    lockFileContents: { info: runtime.info, packages: {} },
    env: { PYTHONHASHSEED: "0" },
  });
  pyodide._api.on_fatal = error => postMessage({ kind: "crashed", message: String(error) });
  pyodide.site = pyodide.runPython("import gc, site; gc.set_threshold(400_000); site.getsitepackages()[0]");
  (await Promise.all(unpacked)).forEach(install);
  fetchTheRest();
  const receive = pyodide.pyimport("bnd.playground.browser").connect(forPython);
  pyodide.setInterruptBuffer(ticker());
  postMessage({ kind: "ready" });
  return receive;
}

const started = start().catch(fail);
let queue = started;

onmessage = ({ data }) => {
  queue = queue.then(async receive => {
    if (data.kind === "probe") hasTickets = Boolean(fetchedNow(data.ticket));
    else {
      if (DRAWS.includes(data.kind)) graphviz ??= await loadGraphviz();
      receive(JSON.stringify(data));
    }
    ticket = data.ticket;
    postMessage({ kind: "heard", serial: data.serial });
    return receive;
  });
};
