// The page's end of the worker. It replaces a worker that is stuck in one long call, or has crashed.

const WATCH_MS = 250;
// How long a worker may give no sign of life: after Stop, after an edit, and past the time limit.
const GRACE_MS = { stop: 1000, edit: 5000, limit: 3000 };

export class Cancelled extends Error {}
/** Its message is HTML that Python has written. */
export class Refusal extends Error {}

const newTicket = () => URL.createObjectURL(new Blob(["."]));

export class Checker {
  #worker; #ticket; #job; #silence; #isFetching; #sent = 0; #heard = 0; #isStopped = false;
  #questions = new Map(); #fatal = {}; #opened; #listener;
  #lastCall = 0; // the serial of the last edit or stop
  #knowsTheDocument; // the worker that was sent it
  isReady = false;
  revision = 0;

  /** `listener` has `progress`, `view`, `fault`, `failed` and `gaveUp`. */
  constructor(listener) {
    this.#listener = listener;
    this.#start();
    setInterval(() => this.#watch(), WATCH_MS);
  }

  #start() {
    // A worker from a blob keeps the page's content security policy, which bars all other hosts.
    const source = `import ${JSON.stringify(new URL(WORKER, location).href)}`;
    const worker = new Worker(URL.createObjectURL(new Blob([source], { type: "text/javascript" })), { type: "module" });
    worker.onmessage = ({ data }) => worker === this.#worker && this.#receive(data);
    worker.onerror = ({ message }) =>
      worker === this.#worker && !this.isReady && this.#receive({ kind: "failed", message: message ?? "a script is missing" });
    this.#worker = worker;
    this.#job = "";
    this.#silence = 0;
    this.isReady = this.#isFetching = false;
    worker.postMessage({ kind: "probe", ticket: newTicket(), serial: (this.#heard = this.#sent) });
    this.#ticket = null;
  }

  #end() {
    this.#worker?.terminate();
    this.#worker = null;
    this.isReady = false;
    this.#cancelQuestions();
  }

  #cancelQuestions() {
    for (const { reject } of this.#questions.values()) reject(new Cancelled());
    this.#questions.clear();
  }

  #send(message, isUrgent = true) {
    if (isUrgent || !this.#ticket) {
      if (this.#ticket) URL.revokeObjectURL(this.#ticket);
      this.#ticket = newTicket();
    }
    this.#worker.postMessage({ ...message, ticket: this.#ticket, serial: ++this.#sent });
  }

  #receive(message) {
    const { kind } = message;
    this.#silence = 0;
    if (kind === "ready") this.isReady = true;
    else if (kind === "heard") this.#heard = message.serial;
    else if (kind === "job") this.#job = message.key;
    else if (kind === "fetching") this.#isFetching = message.isOn;
    else if (kind === "crashed") this.#replace(false);
    else if (kind === "failed") this.#end();
    else if (kind === "answer") {
      const question = this.#questions.get(message.id);
      this.#questions.delete(message.id);
      if (message.refusal) question?.reject(new Refusal(message.refusal));
      else question?.resolve(message.result);
    }
    const isOutdated = "revision" in message && (message.revision !== this.revision || this.#isStopped);
    if (!isOutdated) this.#listener[kind]?.(message);
  }

  // Silence is counted in turns of this timer, so a computer that sleeps does not add to it.
  #watch() {
    if (!this.isReady || this.#isFetching) return;
    this.#silence += WATCH_MS;
    if (this.#heard < this.#lastCall && this.#silence > GRACE_MS[this.#isStopped ? "stop" : "edit"]) {
      this.#end();
      this.#isStopped ? this.#start() : this.#resume();
    } else if (this.#job && this.#silence > 1000 * this.#opened.seconds + GRACE_MS.limit) this.#replace(true);
  }

  // The goal that was under way comes out unknown, and the others are checked by a new worker.
  #replace(wasStuck) {
    const job = this.#job;
    this.#end();
    if (!job) return this.#listener.gaveUp();
    this.#fatal[job] = wasStuck;
    this.#resume();
  }

  #resume() {
    if (!this.#worker) this.#start();
    this.#call({ ...this.#opened, kind: "open", fatal: this.#fatal, revision: this.revision });
    this.#knowsTheDocument = this.#worker;
  }

  #call(message) {
    if (this.#heard >= this.#lastCall && !this.#job) this.#silence = 0;
    this.#isStopped = message.kind === "stop";
    this.#cancelQuestions();
    this.#send(message);
    this.#lastCall = this.#sent;
  }

  get hasDocument() {
    return this.#knowsTheDocument === this.#worker;
  }

  open({ files, file }, seconds) {
    if (seconds !== this.#opened?.seconds) this.#fatal = {};
    this.#opened = { files, file, text: files[file], seconds };
    this.revision++;
    this.#resume();
  }

  edit(text) {
    this.#opened.text = text;
    this.revision++;
    if (this.hasDocument) this.#call({ kind: "edit", text, revision: this.revision });
    else this.#resume();
  }

  stop() {
    if (this.#worker) this.#call({ kind: "stop" });
  }

  /** An urgent question makes the work under way start again after it. An edit cancels all questions. */
  ask(kind, parameters = {}, isUrgent = true) {
    return new Promise((resolve, reject) => {
      const id = this.#sent + 1;
      this.#questions.set(id, { resolve, reject });
      this.#send({ kind, id, arguments: parameters }, isUrgent);
    });
  }
}
