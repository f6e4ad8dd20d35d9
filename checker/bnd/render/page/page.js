const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = id => document.getElementById(id);
const [nav, search, count] = ["nav", "nav input", "nav [role=status]"].map(own => document.querySelector(own));
const articles = all("article"), links = all("nav a");
const target = link => byId(decodeURIComponent(link.hash.slice(1)));

const bytes = Uint8Array.from(atob(byId("the-parts").content.textContent), char => char.charCodeAt(0));
const packed = new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();

// Outlines enter the document when they are first needed: all at once, they would take seconds to load.
function addOutlines(markup, outlines) {
  for (const [, id] of markup.matchAll(/<use xlink:href="#(\w+)"/g)) {
    const outline = outlines[id];
    if (!outline) continue;
    delete outlines[id];
    byId("the-outlines").insertAdjacentHTML("beforeend", outline);
    addOutlines(outline, outlines);
  }
}

async function fill(details) {
  const { parts, outlines } = await packed;
  if (details.dataset.filled) return;
  details.dataset.filled = "yes";
  const markup = parts[details.parentNode.id][details.dataset.part];
  addOutlines(markup, outlines);
  details.insertAdjacentHTML("beforeend", markup);
}

function list(open) {
  nav.classList.toggle("open", open);
  byId("the-list").setAttribute("aria-expanded", open);
}

// An address is `#name`, or `#name/part` for one of its parts or for its route on the map.
async function follow(address = decodeURIComponent(location.hash.slice(1))) {
  const [id, part] = address.split("/"), place = byId(id), map = byId("the-map");
  const route = part === "route" && place?.dataset.route ? place.dataset.route.split(" ") : [];
  map?.classList.toggle("routed", route.length > 0);
  for (const edge of all("#the-map .edge")) edge.classList.toggle("on-route", route.includes(edge.dataset.to));
  for (const article of articles) article.classList.toggle("current", article === place);
  for (const link of links) link.toggleAttribute("aria-current", target(link) === place);
  list(false);
  if (!place) return;
  const details = all("details", place).find(own => part && own.dataset.part === part);
  if (details) {
    details.open = true;
    await fill(details);
  }
  document.querySelector("nav [aria-current]")?.scrollIntoView({ block: "nearest" });
  if (part) (route.length ? map : details ?? place).scrollIntoView();
  place.focus({ preventScroll: true });
}

// "4.2" finds "Theorem 4.2" and `theorem_4_2`. A match in a heading comes before one in the text,
// and that before one in the opening of a section.
const plain = words => words.toLowerCase().replace(/[\s_.()[\]–-]+/g, " ").trim();
const words = (root, selector) => plain(all(selector, root).map(own => own.textContent).join(" "));
const places = [
  article => words(article, "h3, :scope > .place"),
  article => words(article, ":scope > :is(p, pre, ul, div):not(.letters)"),
  article => words(article.parentNode, ":scope > :is(h2, .remark)"),
];
function find() {
  const wanted = plain(search.value), results = links.slice(1);
  const within = place => results.filter(link => ` ${place(target(link))}`.includes(` ${wanted}`));
  const found = places.reduce((before, place) => (before.length ? before : within(place)), []);
  for (const link of links) link.hidden = wanted && !found.includes(link);
  for (const group of all("#the-links > div")) group.hidden = all("a", group).every(link => link.hidden);
  count.textContent = wanted ? `${found.length} found` : "";
  list(Boolean(wanted));
  const isExact = link => [plain(target(link).id), words(target(link), "h3 > a:first-child")].some(own => own.endsWith(wanted));
  const opensWithIt = link => words(target(link), "h3 > a:first-child").startsWith(wanted);
  return wanted && (found.find(isExact) ?? found.find(opensWithIt) ?? found[0]);
}

function step(by) {
  const top = parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop);
  const beyond = articles.filter(article => by * (article.getBoundingClientRect().top - top) > 2);
  const next = beyond.at(by > 0 ? 0 : -1);
  if (next) location.hash = next.id;
}

function move(from, by) {
  const picture = from.closest(".picture");
  const peers = picture ? all("[data-to]", picture) : links.filter(link => !link.hidden);
  peers.at((peers.indexOf(from) + by) % peers.length)?.focus();
}

addEventListener("keydown", event => {
  const { key, target: from } = event, by = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[key];
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (key === "Escape") {
    search.value = "";
    find();
    from.closest("details")?.removeAttribute("open");
  } else if (from === search ? key === "ArrowDown" : by && from.closest("nav a, .picture")) move(from, by);
  else if (from === search) return;
  else if (key === "/") search.select();
  else if (key === "j" || key === "k") step(key === "j" ? 1 : -1);
  else if (from.dataset?.to && (key === "Enter" || key === " ")) location.hash = from.dataset.to;
  else return;
  event.preventDefault();
});

addEventListener("click", ({ target: from }) => {
  const item = from.closest("[data-to]");
  if (item) location.hash = item.dataset.to;
  else if (from.closest("nav a")) list(false);
  else if (from.id === "the-list") list(!nav.classList.contains("open"));
  else if (from.id === "the-proofs") for (const details of all("[data-part=proof]")) details.open = true;
});
addEventListener("toggle", ({ target: details }) => details.open && details.dataset.part && fill(details), true);
addEventListener("beforeprint", () => all("details:not([data-part])").forEach(details => (details.open = true)));
addEventListener("hashchange", () => follow());
search.addEventListener("input", find);
search.form.addEventListener("submit", event => {
  event.preventDefault();
  const found = find();
  if (found) found.click();
});

if (!location.hash && document.body.dataset.start) location.replace(`#${document.body.dataset.start}`);
else follow();
