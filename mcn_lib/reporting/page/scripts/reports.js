// All that is reported in one scope.

const ROLE_TITLES = {
  any: "All concepts", reaction: "Reactions", indication: "Indications", benefit: "Benefits", unclear: "Concepts with no clear role",
};
const ORDERS = {
  people: (a, b) => b.people - a.people,
  name: (a, b) => a.concept.name.localeCompare(b.concept.name),
  ic: (a, b) => (b.pair?.icLow ?? -99) - (a.pair?.icLow ?? -99),
  trend: (a, b) => clearChange(b) - clearChange(a),
};
const clearChange = ({ trend }) => (trend?.direction ? trend.change : 0);
const showsFrom = () => `A row shows from ${people(data.minPosts)}, or from one if it is serious, new or watched.`;

function watchList(scope) {
  return chips("Watch list", data.watchList.map(({ id, name }) => {
    const [alone, withNarrower] = ["concept", "rolled_up"].map((level) => cellAt(scope, "any", level, id));
    const cell = withNarrower?.people > (alone?.people ?? 0) ? withNarrower : alone;
    return cell ? link(toCell(cell), `${name}: ${people(cell.people)}`)
      : element("span", { className: "tag" }, `${name}: ${data.allWatched ? "no posts" : "not in this file"}`);
  }));
}

function showReports(scope, words) {
  const { level } = state, role = scope.kind === "forum" ? "any" : state.role, every = cellsOf(scope, role, level);
  const hasPairs = every.some((cell) => cell.pair), most = Math.max(...every.map((cell) => cell.people));
  const sort = Object.hasOwn(ORDERS, state.sort) && (hasPairs || state.sort !== "ic") ? state.sort : "people";
  const rows = every.filter((cell) => isFound(cell, words) && (!cell.isEcho || words.length || cell.concept.id === state.row))
    .sort((a, b) => ORDERS[sort](a, b) || ORDERS.people(a, b) || ORDERS.name(a, b));
  const chosen = chosenRow(rows, (cell) => cell.concept.id === state.row);
  const [shown, more] = paged(rows, 40, "row", chosen), lacking = leftOut(scope, role, level);
  const sorts = (title, name) => choice(sort === name, { ...FROM_THE_TOP, sort: name }, title);
  const name = (cell) => [
    choice(cell === chosen, toRow(cell), cell.concept.name), flags(cell),
    cell.concept.organClass && element("div", { className: "quiet" }, cell.concept.organClass),
  ];
  const direction = ({ trend }) => ({ rising: element("span", { className: "alert" }, "▲ rising"), falling: "▼ falling" })[trend?.direction];
  return panes([
    heading(`${ROLE_TITLES[role]}: ${scope === everything ? "all posts" : scope.label}`),
    note(spaced([people(scope.people), scope.names.length > 0 && `also given as ${scope.names.join(", ")}`], " · ")),
    hasPairs && labelNotice(scope),
    watchList(scope),
    rowTable(present([
      { title: sorts("Concept", "name"), show: name },
      { title: sorts("People", "people"), kind: "number", show: (cell) => whole(cell.people) },
      { title: "", kind: "optional", show: (cell) => bar(cell.people / most) },
      { title: "Share", kind: "number", show: (cell) => percent(cell.people / scope.people) },
      hasPairs && { ...IC_COLUMN, title: sorts("IC025", "ic") },
      every.some(direction) && { title: sorts("Trend", "trend"), kind: "number optional", show: direction },
    ]), shown),
    more,
    note(
      !rows.length && (every.length ? "No row matches the search." : "There is no row."), showsFrom(),
      lacking !== 0 && `${lacking ? counted(lacking, "row") : "Some rows"} did not fit in this file. "mcn export counts" has all.`,
      level === "rolled_up" && "A concept is left out if it is as broad as the whole terminology, or one below it has nine in ten of its people.",
      !hasPairs && "Signals are judged for one drug's reactions, alone or related ones together.",
    ),
  ], chosen && cellDetail(chosen));
}
