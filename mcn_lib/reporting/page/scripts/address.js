// The address holds the whole view, by names that outlast a night's run. Every control changes the address, and the
// page is drawn from that alone, so a link, a reload and Back all give the same.

const NO_ROW = { row: "", of: "", period: "" };
const FROM_THE_TOP = { ...NO_ROW, rows: 0 };
const DEFAULTS = {
  tab: "attention", drug: data.drugsChosen ? drugs[0].label : "", forum: "", search: "", only: "",
  role: "reaction", level: "concept", sort: "", ...FROM_THE_TOP,
};
let state = DEFAULTS;

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const read = Object.fromEntries(Object.entries(DEFAULTS).map(([name, usual]) => [name, given.get(name) ?? usual]));
  for (const [name, allowed] of Object.entries({ tab: Object.keys(TABS), role: ROLES, level: LEVELS })) {
    if (!allowed.includes(read[name])) read[name] = DEFAULTS[name];
  }
  return { ...read, rows: Number(read.rows) || 0 };
}

function address(changes) {
  const wanted = { ...state, ...changes };
  const unusual = Object.keys(DEFAULTS).filter((name) => name === "tab" || wanted[name] !== DEFAULTS[name]);
  return `#${new URLSearchParams(unusual.map((name) => [name, wanted[name]]))}`;
}

const link = (changes, ...text) => element("a", { href: address(changes) }, text);
const choice = (isCurrent, ...rest) => Object.assign(link(...rest), { ariaCurrent: isCurrent ? "true" : null });
const toScope = (scope) => ({ drug: scope.kind === "drug" ? scope.label : "", forum: scope.kind === "forum" ? scope.label : "" });
const toCell = (cell) => ({
  ...FROM_THE_TOP, ...toScope(cell.scope), tab: "reports", role: cell.role, level: cell.level, row: cell.concept.id, search: "",
});
