// A search's words may name a drug, a concept or both, as in "abilify weight".

const ENDING = /(?<=\p{L}{4})(ations?|ions?|iness|ness|ing|ous|al|ed|es|ia|ic|e|s|y)$/u;
const wordsOf = (text) => text.toLowerCase().normalize("NFD").replace(/\p{M}|['’]/gu, "").match(/[\p{L}\p{N}]+/gu) ?? [];
const folded = (texts) => ` ${wordsOf(present(texts).join(" ")).join(" ")}`;

/** "suicide" finds "Suicidal". A short word must start one, so that "ear" does not find "heart". */
function holds(text, words) {
  return words.map((word) => word.replace(ENDING, "")).every((stem) => text.includes(stem.length < 4 ? ` ${stem}` : stem));
}

const groupedNames = new Map();
for (const { name, groups } of concepts) {
  for (const id of groups) groupedNames.set(id, [...(groupedNames.get(id) ?? []), name]);
}
for (const concept of concepts) {
  const members = concept.isGroup ? groupedNames.get(concept.id) : null;
  concept.text = folded([concept.name, concept.id, concept.organClass, concept.synonyms, members]);
}
for (const drug of drugs) drug.spellings = [drug.label, ...drug.names].map((name) => folded([name]));

function drugsCalled(words) {
  const start = folded(words), isExact = (drug) => drug.spellings.includes(start);
  return drugs.filter((drug) => drug.spellings.some((name) => name.includes(start))).sort((a, b) => isExact(b) - isExact(a));
}

/** The drug to show, the words that are left to look for, and the other drugs that may be meant. */
function readSearch(search, scope) {
  const words = wordsOf(search);
  for (let length = Math.min(words.length, 6); length > 0; length -= 1) {
    for (const first of new Set([0, words.length - length])) {
      const name = words.slice(first, first + length), called = drugsCalled(name);
      const isWhole = called[0]?.spellings.includes(folded(name));
      const isConcept = (concept) => (isWhole ? `${folded([concept.name])} `.includes(`${folded(words)} `) : holds(concept.text, name));
      if (!called.length || concepts.some(isConcept)) continue;
      const drug = !isWhole && called.includes(scope) ? scope : called[0];
      return { scope: drug, words: words.toSpliced(first, length), others: called.filter((other) => other !== drug) };
    }
  }
  return { scope, words, others: search.length > 2 && words.length ? drugsCalled(words).filter((drug) => drug !== scope) : [] };
}

function isFound(cell, words) {
  if (!words.length) return true;
  cell.text ??= cell.concept.text + folded(cell.examples.map((example) => example.span));
  return holds(cell.text, words);
}
