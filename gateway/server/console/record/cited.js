// The lines that a citation covers. A short letter is sent whole, so the reader is also taken to the line
// that shares the most with the sentence that cites it.

/** Cuts spans, in code points, into their lines. */
export function citedLines(text, spans) {
  const characters = Array.from(text);
  return spans.flatMap(([from, to]) => {
    let start = from;
    return characters.slice(from, to).join("").split("\n").flatMap((line) => {
      const span = { start, end: start + Array.from(line).length, kind: "cited" };
      start = span.end + 1;
      return line.trim() ? [span] : [];
    });
  });
}

/** Picks the element closest to `claim`, if any shares a word with it. A word counts for less the more of them have it. */
export function closestTo(claim, elements) {
  const wanted = wordsOf(claim);
  const shared = elements.map((each) => [...wordsOf(each.textContent)].filter((word) => wanted.has(word)));
  const holders = Map.groupBy(shared.flat(), (word) => word);
  const scores = shared.map((words) => words.reduce((sum, word) => sum + 1 / holders.get(word).length, 0));
  const best = Math.max(...scores);
  return best > 0 ? elements[scores.indexOf(best)] : null;
}

function wordsOf(text) {
  const plain = text.replace(/\[.*?\]/g, " ").normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  return new Set(plain.match(/\p{L}{4,}|\d+(?:[.,]\d+)?/gu));
}
