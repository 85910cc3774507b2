// What all views are made of. Nothing sets innerHTML: whatever comes from the data reaches the page as a text node.

const byId = (id) => document.getElementById(id);
const present = (children) => children.flat(Infinity).filter((child) => child);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...present(children));
  return made;
}
const quiet = (...text) => element("span", { className: "quiet" }, text);
const note = (...sentences) => element("p", { className: "quiet" }, spaced(sentences, " "));
const notice = (...text) => element("p", { className: "notice" }, text);
const heading = (...text) => element("h2", { tabIndex: -1 }, text);
const tag = (text, kind = "") => [" ", element("span", { className: `tag ${kind}` }, text)];
const spaced = (parts, between) => parts.filter((part) => part).flatMap((part, place) => [place && between, part]);
const chips = (title, links) => links.length > 0 && element("p", { className: "chips" }, quiet(title), links);
const bar = (share) => element("span", { className: "bar", style: `width:${100 * share}%` });
const marked = (before, span, after) => [before, span && element("mark", {}, span), after];

const whole = (number) => number.toLocaleString("en");
const counted = (number, one, many = `${one}s`) => `${whole(number)} ${number === 1 ? one : many}`;
const people = (number) => counted(number, "person", "people");
const points = (share) => (100 * share).toFixed(share && Math.abs(share) < 0.001 ? 3 : 1);
const percent = (share) => `${points(share)}%`;
const ratio = (number) => number.toFixed(number < 1 ? 2 : number < 100 ? 1 : 0);
const bits = (number) => number.toFixed(2).replace("-", "−");
const scopeName = (scope) => scope.label + (scope.names.length ? ` (${scope.names.slice(0, 2).join(", ")})` : "");
const scopeTitle = (scope) => (scope !== everything ? scope.label : data.drugsChosen ? "the chosen drugs" : "all drugs");

function wilson(count, total) {
  const z = 1.959964, center = (count + (z * z) / 2) / (total + z * z);
  const reach = (z / (total + z * z)) * Math.sqrt(count * (1 - count / total) + (z * z) / 4);
  return [Math.max(center - reach, 0), Math.min(center + reach, 1)];
}

function table(id, columns, rows) {
  const cell = (kind, column, content) => element(kind, { className: column.kind ?? "" }, content);
  const line = (row) => element("tr", {}, columns.map((column) => cell("td", column, column.show(row))));
  return rows.length > 0 && element("div", { className: "scrolls" }, element(
    "table", { id },
    element("thead", {}, element("tr", {}, columns.map((column) => cell("th", column, column.title)))),
    element("tbody", {}, rows.map(line)),
  ));
}

/** A table in which a click anywhere on a row follows its link. */
function rowTable(columns, rows) {
  const made = table("rows", columns, rows);
  if (!made) return null;
  const body = made.querySelector("tbody");
  body.onclick = (event) => event.target.closest("a") || event.target.closest("tr")?.querySelector("a").click();
  arrowKeys(body);
  return made;
}

/** Makes the links inside one stop of the Tab key, with the arrow keys to move among them. */
function arrowKeys(container) {
  const links = [...container.querySelectorAll("a")];
  const rest = (chosen) => links.forEach((link) => { link.tabIndex = link === chosen ? 0 : -1; });
  rest(links.find((link) => link.ariaCurrent) ?? links[0]);
  container.addEventListener("focusin", (event) => rest(event.target));
  container.onkeydown = (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const column = (link) => link.closest("td")?.cellIndex;
    const line = /Up|Down/.test(event.key) ? links.filter((link) => column(link) === column(event.target)) : links;
    const at = line.indexOf(event.target);
    const to = { ArrowUp: at - 1, ArrowLeft: at - 1, ArrowDown: at + 1, ArrowRight: at + 1, Home: 0, End: line.length - 1 };
    if (!(event.key in to)) return;
    event.preventDefault();
    line[to[event.key]]?.focus();
  };
  return container;
}

/** The first of a long list, reaching at least to `chosen`, and the links to more. */
function paged(items, size, noun, chosen) {
  const shown = items.slice(0, Math.max(size, state.rows, items.indexOf(chosen) + 1));
  const more = (text, rows) => Object.assign(link({ rows }, text), { className: "more" });
  return [shown, shown.length < items.length && element(
    "p", { id: "paging" }, quiet(`${whole(shown.length)} of ${counted(items.length, noun)}. `),
    shown.length + 2 * size < items.length && more("Show more", shown.length + 2 * size), more("Show all", items.length),
  )];
}

/** A list, and beside it or in its place, the posts of its chosen row. */
function panes(list, detail) {
  const back = Object.assign(link(NO_ROW, "← Back to the list"), { className: "back" });
  return element(
    "div", { className: detail && state.row ? "panes opened" : "panes" },
    element("section", { id: "list" }, list),
    detail && element("section", { id: "detail" }, back, detail),
  );
}

function quoted(words, about, { source, url }) {
  const origin = url ? element("a", { href: url, target: "_blank", rel: "noreferrer" }, source) : source;
  return element("figure", {}, element("blockquote", {}, words), element("figcaption", {}, spaced([...about, origin], " · ")));
}
