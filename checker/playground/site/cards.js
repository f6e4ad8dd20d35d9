// The cards beside the editor. Python writes their HTML, and escapes the user's text in it.
import { Cancelled } from "./checker.js";
import { all, element, the } from "./dom.js";

/** Shows an answer in its box, or why there is none. False if the question was cancelled. */
export async function fill(box, answer) {
  const turn = (box.turn = {});
  box.ariaBusy = "true";
  const html = await answer.catch(error => (error instanceof Cancelled ? null : `<p class=fault>${error.message}</p>`));
  if (box.turn !== turn) return false;
  box.ariaBusy = "false";
  if (html !== null) box.innerHTML = html;
  return html !== null;
}

export class Cards {
  #articles = new Map(); #opened = new Set(); #askForPart; #cards = [];

  constructor(askForPart) {
    this.#askForPart = askForPart;
    the("cards").addEventListener("toggle", ({ target }) => this.#toggled(target), true);
  }

  clear() {
    this.#opened.clear();
    this.show([]);
  }

  #toggled(details) {
    const key = `${details.closest("article")?.id}/${details.dataset.part}`;
    if (details.isConnected) this.#opened[details.open ? "add" : "delete"](key);
    this.#fill(details);
  }

  async #fill(details) {
    if (!details.open || !details.isConnected || details.isFilled) return;
    const box = details.querySelector(":scope > .part") ?? details.appendChild(element("div", { className: "part" }));
    details.isFilled = true;
    details.isFilled = await fill(box, this.#askForPart(details.closest("article").id, details.dataset.part));
  }

  #article({ id, status, html, serial, isExpected, isImported }) {
    const article = this.#articles.get(id) ?? element("article", { id, tabIndex: -1 }), content = `${serial} ${html}`;
    article.className = status;
    article.classList.toggle("imported", Boolean(isImported));
    article.classList.toggle("expected", Boolean(isExpected));
    if (article.content !== content) Object.assign(article, { content, innerHTML: html });
    return article;
  }

  show(cards) {
    const articles = cards.map(card => this.#article(card)), list = the("cards");
    this.#cards = cards;
    this.#articles = new Map(articles.map(article => [article.id, article]));
    for (const old of [...list.children]) if (!articles.includes(old)) old.remove();
    articles.forEach((article, n) => list.children[n] === article || list.insertBefore(article, list.children[n] ?? null));
    for (const details of all("details[data-part]", list)) {
      details.open ||= this.#opened.has(`${details.closest("article").id}/${details.dataset.part}`);
      this.#fill(details);
    }
  }

  /** Brings the card of the block under the cursor into sight, unless some of it is. */
  follow(file, line) {
    const card = this.#cards.find(({ span }) => span[0] === file && span[1] <= line && line <= span[3]);
    const pane = the("verdicts"), article = this.#articles.get(card?.id);
    if (!article || pane.hidden || pane.scrollHeight <= pane.clientHeight) return;
    const own = article.getBoundingClientRect(), outer = pane.getBoundingClientRect(), margin = outer.height / 3;
    if (own.bottom < outer.top + margin || own.top > outer.bottom - margin) {
      pane.scrollBy({ top: own.top - outer.top - 12, behavior: "smooth" });
    }
  }

  reveal(id) {
    const article = this.#articles.get(id);
    article?.querySelector("[data-part=imported]")?.setAttribute("open", "");
    article?.scrollIntoView();
    article?.focus({ preventScroll: true });
  }
}
