// What needs attention.

const KINDS = {
  serious: { title: "Serious reactions", has: (pair) => pair.serious },
  unlabelled: { title: "Not on the label", has: (pair) => pair.labelled === 0 },
  new: { title: `New in run ${lastRun.run}`, has: (pair) => pair.isNew },
  signals: { title: "Signals", has: (pair) => pair.signal },
};
const urgentCells = cells.filter((cell) => cell.pair?.urgency);
// A group with the very cases of one of its concepts is that concept again.
const urgent = urgentCells
  .filter((cell) => cell.level === "concept" || !membersOf(cell).some((member) => member.pair?.signal && member.people === cell.people))
  .sort((a, b) => b.pair.urgency - a.pair.urgency || b.people - a.people || b.pair.icLow - a.pair.icLow);

function labelNotice(scope) {
  const labelled = drugs.filter((drug) => drug.hasLabel);
  if (scope.hasLabel || !drugs.length || labelled.length === drugs.length) return null;
  if (scope === everything && labelled.length) {
    const which = labelled.length > 3 ? counted(labelled.length, "drug") : labelled.map((drug) => drug.label).join(" and ");
    return notice(`A label was given only for ${which}. What the others' labels lack is not known.`);
  }
  return notice(`No label was given${labelled.length ? ` for ${scope.label}` : ""}, so nothing can be marked as not on it. `
    + 'Give labels with "mcn report --expected".');
}

function tiles(scope, rows, only) {
  const totals = caseTotals(scope), isFirstRun = lastRun.run === 1;
  const unknown = {
    unlabelled: !drugs.some((drug) => drug.hasLabel && isOf(scope, drug.number)) && "no label was given",
    new: isFirstRun && "there is no earlier run",
  };
  const about = {
    serious: "from one post", unlabelled: "serious, new or repeated", new: "first ever for the drug",
    signals: `${counted(data.minPosts, "case")} or more, IC025 above 0`,
  };
  return element(
    "div", { className: "tiles" },
    link(
      { ...FROM_THE_TOP, tab: "cases", only: "" }, element("b", { className: totals.serious ? "alert" : "" }, whole(totals.serious)),
      " Serious cases", quiet(isFirstRun ? "read them" : `${whole(totals.fresh)} new in run ${lastRun.run}`),
    ),
    Object.entries(KINDS).map(([name, kind]) => choice(
      kind === only, { ...FROM_THE_TOP, only: kind === only ? "" : name },
      element("b", {}, unknown[name] ? "–" : whole(rows.filter((cell) => kind.has(cell.pair)).length)), ` ${kind.title}`,
      quiet(unknown[name] || about[name]),
    )),
  );
}

const IC_COLUMN = { title: "IC025", kind: "number", show: ({ pair }) => (pair ? element(pair.signal ? "b" : "span", {}, bits(pair.icLow)) : "–") };

function showAttention(scope, words) {
  const only = Object.hasOwn(KINDS, state.only) ? KINDS[state.only] : null;
  const found = urgent.filter((cell) => isOf(scope, cell.scope.number) && isFound(cell, words));
  const rows = found.filter((cell) => !only || only.has(cell.pair));
  const chosen = chosenRow(rows, (cell) => cell.concept.id === state.row && cell.scope.label === state.of);
  const [shown, more] = paged(rows, 25, "row", chosen);
  const name = (cell) => [
    choice(cell === chosen, toRow(cell), cell.concept.name), scope === everything && [" ", quiet(cell.scope.label)],
    element("div", {}, flags(cell)),
  ];
  const lacking = data.urgent - urgentCells.length;
  return [
    tiles(scope, found, only),
    panes([
      heading(`${only?.title ?? "Needs attention"}: ${scopeTitle(scope)}`),
      labelNotice(scope),
      watchList(scope),
      rowTable([
        { title: "Reaction", show: name },
        { title: "Cases", kind: "number", show: (cell) => whole(cell.people) },
        { title: "Expected", kind: "number optional", show: (cell) => ratio(cell.pair.expected) },
        IC_COLUMN,
      ], shown),
      more,
      note(
        !rows.length && (!drugs.length ? "No drug can be shown." : words.length ? "Nothing here matches the search." : "Nothing was found."),
        only && link({ ...FROM_THE_TOP, only: "" }, "Show all that needs attention."),
        (!rows.length || words.length > 0) && link({ ...FROM_THE_TOP, tab: "reports", only: "" }, "Look in all reports."),
        lacking > 0 && `Over all drugs, ${counted(lacking, "less urgent row")} did not fit in this file. "mcn export signals" has all.`,
        scope === everything && drugsLeftOut(),
      ),
    ], chosen && cellDetail(chosen)),
  ];
}

const drugsLeftOut = () => data.drugsLeftOut > 0 && `This file does not list ${counted(data.drugsLeftOut, "rarer drug")}.`;
