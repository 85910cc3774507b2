// The embedded data, by name. Python joins these scripts into one, in the order that __init__.py gives.

const data = JSON.parse(document.getElementById("data").textContent);
const LEVELS = ["concept", "grouped", "rolled_up"];
const ROLES = ["reaction", "indication", "benefit", "unclear", "any"];

function named(names, values) {
  return values && Object.fromEntries(names.map((name, place) => [name, values[place]]));
}
const CONCEPT = ["id", "name", "organClass", "watched", "serious", "isGroup", "groups", "synonyms"];
const EXAMPLE = ["before", "span", "after", "period", "day", "drug", "role", "source", "url", "isRepeat"];
const PAIR = [
  "urgency", "signal", "serious", "labelled", "indication", "isNew", "firstSeen", "seriousCases",
  "cases", "total", "others", "otherTotal", "expected",
  "ror", "rorLow", "rorHigh", "prr", "prrLow", "prrHigh", "ic", "icLow", "icHigh",
];

const concepts = data.concepts.map((values) => named(CONCEPT, values));
const conceptById = new Map(concepts.map((concept) => [concept.id, concept]));
const examples = data.examples.map((values) => named(EXAMPLE, values));
const scopes = data.scopes.map((scope, number) => ({ ...scope, number }));
const everything = scopes[0];
const drugs = scopes.filter((scope) => scope.kind === "drug");
const forums = scopes.filter((scope) => scope.kind === "forum");
const periods = [...data.periods, "no date"];
const lastRun = data.health.runs.at(-1);

const views = new Map();
const cells = data.cells.map(([concept, [view, people, series, trend, pair, isEcho], shown]) => {
  const [scope, role, level] = view.split(" ");
  const cell = {
    concept: concepts[concept], scope: scopes[scope], role, level: LEVELS[level], people, series, isEcho,
    trend: named(["change", "low", "high", "direction"], trend), pair: named(PAIR, pair),
    examples: shown.map((number) => examples[number]),
  };
  if (!views.has(view)) views.set(view, new Map());
  views.get(view).set(cell.concept.id, cell);
  return cell;
});

const viewKey = (scope, role, level) => `${scope.number} ${role} ${LEVELS.indexOf(level)}`;
const cellsOf = (...view) => [...(views.get(viewKey(...view))?.values() ?? [])];
const cellAt = (scope, role, level, id) => views.get(viewKey(scope, role, level))?.get(id);

/** How many of a view's rows did not fit in the file. NaN where that is unknown. */
function leftOut(...view) {
  const key = viewKey(...view);
  return (data.eligible[key] ?? (data.allViews ? 0 : NaN)) - (views.get(key)?.size ?? 0);
}

const membersOf = (group) => cellsOf(group.scope, group.role, "concept")
  .filter((cell) => cell.concept.groups.includes(group.concept.id));
const isOf = (scope, number) => scope === everything || scope.number === number;

function caseTotals(scope) {
  return named(["serious", "fresh", "stopped"], data.caseTotals[scope.number] ?? [0, 0, 0]);
}
