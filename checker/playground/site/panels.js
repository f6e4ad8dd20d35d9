// The tabs beside the editor, and the two that ask the checker: the map, and derive.
import figure from "generated/figure.json";
import { fill } from "./cards.js";
import { all, element, the } from "./dom.js";
import { during } from "./status.js";

const form = the("deriving"), tabs = all("[role=tab]");

function offer(select, choices, first = []) {
  const chosen = select.value;
  select.replaceChildren(...first, ...choices.map(({ name, title }) => new Option(title ? `${name}: ${title}` : name, name)));
  if (choices.some(({ name }) => name === chosen)) select.value = chosen;
}

export class Panels {
  #ask; #shown = "verdicts"; #upToDate = new Set();

  constructor(ask) {
    this.#ask = ask;
    for (const [n, tab] of tabs.entries()) {
      tab.onclick = () => this.show(tab.dataset.panel);
      tab.onkeydown = ({ key }) => {
        const next = tabs.at((n + { ArrowLeft: -1, ArrowRight: 1 }[key]) % tabs.length);
        if (key === "ArrowLeft" || key === "ArrowRight") next.focus(), next.click();
      };
    }
    form.onsubmit = event => {
      event.preventDefault();
      the("routes").replaceChildren();
      the("routes").classList.remove("outdated");
      fill(the("routes"), during("Deriving…", ask("derive", Object.fromEntries(new FormData(form)))));
    };
  }

  show(name) {
    this.#shown = name;
    for (const tab of tabs) {
      tab.ariaSelected = tab.dataset.panel === name;
      the(tab.dataset.panel).hidden = tab.dataset.panel !== name;
    }
    this.refresh();
  }

  /** The text has changed. */
  outdate() {
    this.#upToDate.clear();
    for (const name of ["own-map", "routes"]) the(name).classList.add("outdated");
  }

  clear() {
    this.outdate();
    for (const name of ["own-map", "routes"]) the(name).replaceChildren();
    form.reset();
    form.hidden = the("nothing-to-derive").hidden = true;
  }

  async refresh() {
    const name = this.#shown, load = { map: this.#map, derive: this.#ends }[name];
    if (!load || this.#upToDate.has(name)) return;
    this.#upToDate.add(name);
    if (!(await load.call(this))) this.#upToDate.delete(name);
  }

  async #map() {
    if (!the("figure").firstChild) {
      fetch(figure).then(async response => response.ok && (the("figure").innerHTML = await response.text()), () => {});
    }
    const isDrawn = await fill(the("own-map"), this.#ask("map"));
    the("own-map").classList.toggle("outdated", !isDrawn);
    return isDrawn;
  }

  async #ends() {
    const ends = await during("Reading the estimates…", this.#ask("ends")).catch(() => null);
    if (!ends) return false;
    offer(form.elements.start, ends.starts);
    offer(form.elements.target, ends.targets, [new Option("every kind that it leads to", "")]);
    the("costs").replaceChildren(...ends.fields.map(value => element("option", { value })));
    form.hidden = !ends.starts.length;
    the("nothing-to-derive").hidden = !form.hidden;
    return true;
  }
}
