// One row: its marks, its figures, its course and its posts.

const NO_TEXT = "This copy leaves out all that patients wrote.";

function flags(cell) {
  const pair = cell.pair ?? {};
  const takenFor = cell.scope.kind === "drug" && cell.role !== "indication" && (
    cellAt(cell.scope, "reaction", cell.level, cell.concept.id)?.pair?.indication
    ?? cellAt(cell.scope, "indication", cell.level, cell.concept.id)?.people >= data.minPosts);
  return [
    cell.level === "grouped" && cell.concept.isGroup && tag("group"),
    (pair.serious ?? cell.concept.serious) && tag("serious", "serious"),
    pair.signal && tag("signal", "signal"),
    pair.labelled === 0 && tag("not on label", "unlabelled"),
    pair.isNew && tag("new", "new"),
    takenFor && tag("taken for it"),
    cell.concept.watched && tag("watched"),
  ];
}

function cellDetail(cell) {
  const { concept, scope, pair } = cell, [low, high] = wilson(cell.people, scope.people);
  const toOther = (other) => link(toCell(other), `${other.concept.name} ${whole(other.people)}`);
  const largest = (found) => present(found).sort((a, b) => b.people - a.people);
  const ofDrugs = scope === everything ? largest(drugs.map((drug) => cellAt(drug, cell.role, cell.level, concept.id))) : [];
  return [
    heading(concept.name, scope !== everything && ` · ${scope.label}`),
    element("p", {}, flags(cell), pair?.labelled === 1 && tag("on label"), " ", !concept.id.startsWith("group:") && quiet(concept.id)),
    element("p", { id: "facts" }, spaced([
      `${whole(cell.people)} of ${people(scope.people)}: ${percent(cell.people / scope.people)} (${points(low)}–${points(high)}).`,
      pair && `First seen ${pair.firstSeen}.`,
      pair?.seriousCases > 0 && link(
        { ...FROM_THE_TOP, ...toScope(scope), tab: "cases", search: "", only: concept.id },
        `${whole(pair.seriousCases)} with a serious case`,
      ),
    ], " ")),
    pair && measures(pair),
    cell.level === "grouped" && chips("Holds", largest(membersOf(cell)).map(toOther)),
    cell.level === "concept" && chips("Part of", largest(concept.groups.map((id) => cellAt(scope, cell.role, "grouped", id))).map(toOther)),
    chips("Most with", ofDrugs.slice(0, 6).map((other) => link(toCell(other), `${other.scope.label} ${whole(other.people)}`))),
    ...courseAndPosts(cell),
  ];
}

function measures(pair) {
  const item = (name, ...value) => element("div", {}, element("dt", {}, name), element("dd", {}, value));
  const estimate = (name, show, between) => item(name.toUpperCase(), pair[name] === null ? "–"
    : [show(pair[name]), quiet(` ${show(pair[`${name}Low`])}${between}${show(pair[`${name}High`])}`)]);
  return [
    element(
      "dl", { className: "measures" }, item("Cases", whole(pair.cases)), item("Expected", ratio(pair.expected)),
      estimate("ic", bits, " to "), estimate("ror", ratio, "–"), estimate("prr", ratio, "–"),
    ),
    note(`In ${whole(pair.cases)} of its ${counted(pair.total, "case")}, against ${whole(pair.others)} of `
      + `${whole(pair.otherTotal)} for ${data.comparator}.`),
  ];
}

function courseAndPosts(cell) {
  const inPeriod = (period) => cell.examples.filter((example) => (example.period ?? periods.length - 1) === period);
  const chosen = cell.concept.id === state.row && inPeriod(periods.indexOf(state.period)).length ? periods.indexOf(state.period) : null;
  const pick = (period) => ({ ...toRow(cell), period: period === chosen ? "" : periods[period] });
  const shown = chosen === null ? cell.examples.filter((example) => !example.isRepeat) : inPeriod(chosen);
  const total = chosen === null ? cell.people : cell.series[chosen], undated = periods.length - 1;
  shown.sort((a, b) => (b.day ?? "").localeCompare(a.day ?? ""));
  return [
    course(cell, (period) => inPeriod(period).length > 0 && choice(period === chosen, pick(period))),
    data.periods.length > 0 && cell.series[undated] > 0 && note(
      inPeriod(undated).length ? choice(chosen === undated, pick(undated), `${people(cell.series[undated])} with no date`)
        : `${people(cell.series[undated])} with no date`,
    ),
    element("h3", {}, chosen === null ? "Posts" : `Posts: ${periods[chosen]}`),
    Object.assign(data.hasText ? note(
      `From ${whole(shown.length)} of ${people(total)}${shown.length < total ? ', drawn at random. "mcn export links" has all' : ""}.`,
      chosen !== null && link(pick(chosen), "Show all dates"),
    ) : note(NO_TEXT), { id: "examples-note" }),
    shown.map((example) => quoted(
      marked(example.before, example.span, example.after),
      [example.day, cell.scope.kind !== "drug" && example.drug, cell.role === "any" && example.role], example,
    )),
  ];
}

/** A bar for each period. `linkOf` gives one only where there are posts to show. */
function course(cell, linkOf) {
  const totals = cell.scope.series, used = data.periods.map((_, period) => period).filter((period) => totals[period]);
  if (used.length < 2 || !used.some((period) => cell.series[period])) return null;
  const share = (period) => cell.series[period] / totals[period], range = (period) => wilson(cell.series[period], totals[period]);
  // A period with a post or two has an interval that would flatten all the others.
  const highs = used.map((period) => range(period)[1]).sort((a, b) => a - b);
  const top = Math.min(1, 1.1 * Math.max(...used.map(share), highs[Math.floor(0.5 * highs.length)]));
  const height = (value) => `${(100 * Math.min(value, top)) / top}%`;
  const bars = data.periods.map((label, period) => {
    const made = linkOf(period) || element("span", { role: "img" });
    made.title = made.ariaLabel = `${label}: ${whole(cell.series[period])} of ${people(totals[period])}`;
    if (!cell.series[period]) return made;
    const [low, high] = range(period);
    made.append(
      element("i", { style: `height:${height(share(period))}` }),
      element("u", { style: `bottom:${height(low)};height:calc(${height(high)} - ${height(low)})` }),
    );
    return made;
  }).slice(used[0], used.at(-1) + 1);
  const { trend } = cell, signed = (value) => (value > 0 ? "+" : "") + points(value);
  const lacksPosts = data.hasText && bars.some((made) => made.firstChild && !made.href);
  return [
    element("h3", {}, `Share by ${data.unit} `, quiet(`0 to ${percent(top)}, with 95% intervals`)),
    arrowKeys(element("div", { id: "trend" }, bars)),
    element("p", { className: "axis" }, quiet(periods[used[0]]), quiet(periods[used.at(-1)])),
    note(
      trend?.direction ? `It is ${trend.direction}, by ${signed(trend.change)} points a year (${signed(trend.low)} to ${signed(trend.high)}).`
        : "No clear trend.",
      data.hasText && "Choose a bar to read its posts.", lacksPosts && "Those of a grey bar did not fit in this file.",
    ),
  ];
}

const toRow = (cell) => ({ ...NO_ROW, row: cell.concept.id, of: state.tab === "attention" ? cell.scope.label : "" });

/** The row that the address names, or else the first. */
function chosenRow(rows, isNamed) {
  const found = rows.find(isNamed);
  if (state.row && !found) notices.push(`The link names ${conceptById.get(state.row)?.name ?? state.row}, which is not in this list.`);
  if (!found) state = { ...state, ...NO_ROW };
  return found ?? rows[0];
}
