// Draws the page from its address, and keeps the reader's place.

const TABS = {
  attention: { title: "Needs attention", show: showAttention, filters: true },
  cases: { title: "Serious cases", show: showCases, filters: true },
  stops: { title: "Why people stop", show: showStops, filters: true },
  reports: { title: "All reports", show: showReports, filters: true, counts: true, forums: true },
  compare: { title: "Compare drugs", show: showComparison, filters: true, counts: true },
  runs: { title: "Runs", show: showRuns },
  method: { title: "Method", show: () => null },
};
let notices = [], search;

function draw() {
  state = readAddress();
  notices = [];
  const tab = TABS[state.tab];
  const [wanted, among] = tab.forums && state.forum ? [state.forum, forums] : [state.drug, drugs];
  const given = among.find((scope) => scope.label === wanted);
  if (wanted && !given) notices.push(`The link names ${wanted}, which this report does not have.`);
  search = readSearch(state.search, given ?? everything);
  const { scope, words, others } = search;

  byId("view").replaceChildren(...present([tab.show(scope, words)]));
  if (state.tab === "attention" && runTrouble()) notices.push(runTrouble());
  const toDrug = (drug) => link({ ...FROM_THE_TOP, ...toScope(drug), search: "" }, scopeName(drug));
  byId("notices").replaceChildren(...present([notices.map((text) => notice(text)), tab.filters && chips("Go to", others.slice(0, 8).map(toDrug))]));
  const toTab = ([name, { title }]) => choice(name === state.tab, { ...FROM_THE_TOP, tab: name, only: "" }, title);
  byId("tabs").replaceChildren(arrowKeys(element("div", {}, Object.entries(TABS).map(toTab))));
  byId("method").hidden = state.tab !== "method";

  byId("filters").hidden = !tab.filters;
  for (const label of document.querySelectorAll(".of-counts")) label.hidden = !tab.counts;
  byId("forums").hidden = byId("forums").disabled = !tab.forums || !forums.length;
  byId("role").disabled = scope.kind === "forum";
  const values = { scope: String(scope.number), role: scope.kind === "forum" ? "any" : state.role, level: state.level, search: state.search };
  for (const [id, value] of Object.entries(values)) if (byId(id).value !== value) byId(id).value = value;
}

function showPosts() {
  const detail = byId("detail"), { top } = detail.getBoundingClientRect();
  detail.querySelector("h2").focus({ preventScroll: true });
  if (!byId("list").offsetParent || top < 0 || top > innerHeight / 2) detail.scrollIntoView();
}

/** After a link or Back. Drawing replaces whatever had the focus, so it goes to what the reader asked for. */
function follow() {
  const before = state, active = document.activeElement, inControl = byId("filters").contains(active);
  const [inTabs, inBars] = ["tabs", "trend"].map((id) => byId(id)?.contains(active));
  const items = () => [...document.querySelectorAll("#list tbody tr, #list article")];
  const [count, detailScroll, barLabel] = [items().length, byId("detail")?.scrollTop, active.ariaLabel];
  draw();
  const changed = (...names) => names.some((name) => state[name] !== before[name]);
  const inView = (test) => [...byId("view").querySelectorAll("a")].find(test);
  if (inTabs) {
    byId("tabs").querySelector("[aria-current]").focus();
  } else if (state.row && changed("row", "of", "tab", "drug", "level")) {
    showPosts();
  } else if (state.row && changed("period")) {
    byId("detail").scrollTop = detailScroll;
    (inBars && inView((made) => made.ariaLabel === barLabel) || byId("detail").querySelector("h2")).focus({ preventScroll: true });
    byId("detail").querySelector("figure")?.scrollIntoView({ block: "nearest" });
  } else if (!inControl) {
    const left = before.row && !changed("tab") && inView((made) => made.hash === address({ row: before.row, of: before.of }));
    const added = state.rows > before.rows && items()[count]?.querySelector("h3, a");
    (left || added || document.querySelector("#view h2, #method h2")).focus();
  }
}

function setUpControls() {
  const options = (found) => found.map((scope) => element("option", { value: scope.number }, `${scopeName(scope)} · ${whole(scope.people)}`));
  const rarer = drugs.slice(20).sort((a, b) => a.label.localeCompare(b.label));
  byId("scope").append(...present([
    element("option", { value: 0 }, data.drugsChosen ? "All" : everything.label),
    drugs.length > 0 && element("optgroup", { label: data.drugsChosen ? "Chosen drugs" : "Commonest drugs" }, options(drugs.slice(0, 20))),
    rarer.length > 0 && element("optgroup", { label: "Other drugs" }, options(rarer)),
    element("optgroup", { id: "forums", label: "Forums" }, options(forums)),
  ]));
  if (data.organClasses) byId("level").options[2].text = "By primary organ class";

  const go = (changes, method = "pushState") => {
    history[method](null, "", address({ ...FROM_THE_TOP, ...changes }));
    draw();
  };
  byId("filters").onsubmit = (event) => event.preventDefault();
  byId("scope").onchange = ({ target }) => go({ ...toScope(scopes[target.value]), search: search.words.join(" ") });
  byId("role").onchange = ({ target }) => go({ role: target.value });
  byId("level").onchange = ({ target }) => go({ level: target.value });
  // Back undoes a whole search, and not a letter of it.
  byId("search").oninput = ({ target }) => go({ search: target.value }, state.search && !state.row ? "replaceState" : "pushState");
  byId("view").onclick = ({ target }) => target.closest("#rows tbody a")?.hash === location.hash && showPosts();
  byId("view").onkeydown = ({ key, target }) => {
    if (key !== "Escape" || !target.closest("#detail")) return;
    if (byId("list").offsetParent) byId("rows").querySelector("tbody [aria-current]").focus();
    else byId("detail").querySelector(".back").click();
  };
}

function describe() {
  const kinds = { negated: "negated", hypothetical: "hypothetical", other: "someone else's" };
  const also = data.include.map((kind) => kinds[kind]).join(" or ");
  byId("summary").textContent = present([
    people(everything.people), data.periods.length > 0 && `${data.periods[0]} to ${data.periods.at(-1)}`,
    also && `with mentions that are ${also}`, `run ${lastRun.run}, ${lastRun.finished} UTC`,
  ]).join(" · ");
  byId("counted").textContent = `Affirmed mentions about the writer, or the person who takes the drug, count${also ? `, as do those that are ${also}` : ""}.`
    + (data.notEnglish ? ` Left out for not being in English: ${counted(data.notEnglish, "post")}.` : "");
  byId("rule").textContent = `At least ${counted(data.minPosts, "case")}, and IC025, the lower end of the information component's 95% `
    + `interval, above 0. A case is one person's report of a reaction to a drug. The drug's cases are compared with those of ${data.comparator}`
    + `${data.strata.length ? `, and the expected count is taken within each ${data.strata.join(" and ")}` : ""}. `
    + "ROR and PRR are the reporting odds ratio and the proportional reporting ratio, over all cases. Some signals come by chance.";
  byId("provenance").textContent = `Made on ${data.made} by mcn ${data.version}, with model ${data.model} and ${data.terminology}.`;
}

describe();
setUpControls();
addEventListener("hashchange", follow);
draw();
if (state.row) showPosts();
