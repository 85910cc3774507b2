// Drugs side by side. Every drug has a row, and every place says why it is empty.

const COLUMNS = 12;

/** The commonest concepts of the chosen drug, or of all drugs. */
function compared(scope, words) {
  const sums = new Map();
  for (const drug of scope === everything ? drugs : [scope]) {
    for (const cell of cellsOf(drug, state.role, state.level)) {
      if (isFound(cell, words) && (!cell.isEcho || words.length)) sums.set(cell.concept, (sums.get(cell.concept) ?? 0) + cell.people);
    }
  }
  return [...sums.keys()].sort((a, b) => sums.get(b) - sums.get(a));
}

function showComparison(scope, words) {
  const found = compared(scope, words), columns = found.slice(0, COLUMNS);
  const [shown, more] = paged(drugs.toSorted((a, b) => (b === scope) - (a === scope)), 25, "drug");
  const at = (drug, concept) => cellAt(drug, state.role, state.level, concept.id);
  const most = Math.max(...shown.flatMap((drug) => columns.map((concept) => (at(drug, concept)?.people ?? 0) / drug.people)));
  const place = (drug, concept) => {
    const cell = at(drug, concept);
    if (!cell && leftOut(drug, state.role, state.level) !== 0) return "?";
    if (!cell) return concept.serious || concept.watched || data.minPosts === 1 ? "0" : `<${data.minPosts}`;
    const share = cell.people / drug.people, isSignal = cell.pair?.signal;
    const about = `${drug.label}, ${concept.name}: ${whole(cell.people)} of ${people(drug.people)}, ${percent(share)}${isSignal ? ", a signal" : ""}`;
    return Object.assign(link(toCell(cell), whole(cell.people)), {
      title: about, ariaLabel: about, className: isSignal ? "signal" : "", style: `background:rgb(70 145 205 / ${0.06 + (0.6 * share) / most})`,
    });
  };
  const grid = columns.length > 0 && table("comparison", [
    { title: "Drug, with its people", show: (drug) => [drug.label, " ", quiet(whole(drug.people))] },
    ...columns.map((concept) => ({ title: concept.name, show: (drug) => place(drug, concept) })),
  ], shown);
  return element(
    "section", { id: "list" },
    heading(`${ROLE_TITLES[state.role]}, by drug`),
    grid ? note(
      found.length > COLUMNS && `The ${COLUMNS} commonest of ${whole(found.length)} for ${scopeTitle(scope)}. Search to see others.`,
      "A count of people leads to their posts, and is shaded by their share of the drug's.",
      grid.querySelector(".signal") && "A frame marks a signal.",
      shown.some((drug) => leftOut(drug, state.role, state.level) !== 0) && '"?" is a count that this file has no room for.',
    ) : note(drugs.length ? `Nothing to compare for ${scopeTitle(scope)} with these filters.` : "No drug can be shown."),
    grid && [arrowKeys(grid), more],
    note(drugsLeftOut()),
  );
}
