// The serious cases, and why people stop.

const drugOf = (item) => item.drug ?? scopes[item.scope].label;

function isCaseFound(item, words) {
  item.searched ??= folded([item.drug, item.id, item.text, item.why, item.outcome, item.also, item.reactions?.map(([name]) => name)]);
  return holds(item.searched, words);
}

function withMarks(text, marks = []) {
  const places = marks.map((words) => [text.indexOf(words), text.indexOf(words) + words.length]).sort((a, b) => a[0] - b[0]);
  let done = 0;
  const parts = places.map(([start, end]) => start >= done && marked(text.slice(done, start), text.slice(start, done = end)));
  return [parts, text.slice(done)];
}

function caseCard(item) {
  const line = (name, value) => present([value]).length > 0 && element("p", {}, quiet(`${name}: `), value);
  const reaction = ([name, isOff]) => (isOff ? element("span", { className: "off-label" }, name, " (not on label)") : name);
  return element(
    "article", {},
    element(
      "div", {},
      element(
        "h3", { tabIndex: -1 }, drugOf(item), item.why?.map((why) => tag(why, "serious")), item.status && tag(item.status, "new"),
        present([item.followUp && "follow-up", item.review, item.also]).map((text) => tag(text)),
      ),
      line("Reactions", spaced((item.reactions ?? []).map(reaction), "; ")),
      line("Patient", spaced([item.age && `age ${item.age}`, item.sex, item.carer && "told by a carer"], ", ")),
      line("Taken for", item.condition), line("Dose", item.dose), line("Onset", item.onset),
      line("Stopped for", item.reasons?.join("; ")), line("Outcome", item.outcome),
    ),
    item.text && quoted(withMarks(item.text, item.marks), [item.day, `case ${item.id}`], item),
  );
}

function showCases(scope, words) {
  const own = data.seriousCases.filter((item) => isOf(scope, item.scope)), totals = caseTotals(scope);
  const only = conceptById.get(state.only), names = only && [only.name, ...(groupedNames.get(only.id) ?? [])];
  const found = own.filter((item) => (!only || item.reactions?.some(([name]) => names.includes(name)))
    && (!words.length || isCaseFound(item, words)));
  const [shown, more] = paged(found, 20, "case");
  return element(
    "section", { id: "list" },
    heading(`Serious cases: ${scopeTitle(scope)}`, only && `, with ${only.name}`),
    note(
      `${found.length < own.length ? `${whole(found.length)} of ` : ""}${counted(totals.serious, "case")}.`,
      only && link({ ...FROM_THE_TOP, only: "" }, "Show them all."),
      found.length > 1 && "New ones come first, then deaths, then those with a reaction that is not on the label.",
      own.length < totals.serious && `${whole(totals.serious - own.length)} did not fit in this file. "mcn export cases --serious" has all.`,
      !data.hasText && NO_TEXT,
    ),
    shown.map(caseCard), more,
  );
}

function showStops(scope, words) {
  const { stopped } = caseTotals(scope);
  const every = data.stopReasons.filter(([number]) => number === scope.number).map(([, reason, count]) => ({ reason, count }));
  const textOf = (reason) => concepts.find((concept) => concept.name === reason)?.text ?? folded([reason]);
  const rows = every.filter(({ reason }) => !words.length || holds(textOf(reason), words));
  const chosen = chosenRow(rows, ({ reason }) => reason === state.row);
  return panes([
    heading(`Why people stop: ${scopeTitle(scope)}`),
    note(
      `${people(stopped)} with a case said that they stopped.`,
      stopped > 0 && `These are the commonest reasons, from ${people(data.minPosts)}. One person may give several.`,
    ),
    rowTable([
      { title: "Reason", show: (row) => choice(row === chosen, { ...NO_ROW, row: row.reason }, row.reason) },
      { title: "People", kind: "number", show: (row) => whole(row.count) },
      { title: "", show: (row) => bar(row.count / every[0].count) },
      { title: "Share", kind: "number", show: (row) => percent(row.count / stopped) },
    ], rows),
    note(!rows.length && every.length > 0 && "No reason matches the search."),
  ], chosen && stopDetail(scope, chosen, stopped));
}

function stopDetail(scope, { reason, count }, stopped) {
  const told = data.stoppedCases.filter((item) => isOf(scope, item.scope) && item.reasons.includes(reason)).slice(0, Math.min(count, 10));
  const cell = cellsOf(scope, "reaction", "concept").find(({ concept }) => concept.name === reason);
  return [
    heading(reason, scope !== everything && ` · ${scope.label}`),
    element("p", {}, `${whole(count)} of the ${people(stopped)} who stopped. `, cell && link(toCell(cell), `${people(cell.people)} reported it.`)),
    note(data.hasText ? `This file holds ${counted(told.length, "such post")}. "mcn export cases" has all.` : NO_TEXT),
    told.map(caseCard),
  ];
}
