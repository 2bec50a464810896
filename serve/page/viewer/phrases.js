// Finds on a page the words that a search has matched. Only letters and digits count, so line
// breaks, hyphens and quotation marks do not stand in the way.

const tokensOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

function rangesOf(tokens, phrase) {
  const wanted = tokensOf(phrase).join("");
  const ranges = [];
  tokens.forEach((opening, first) => {
    let read = "";
    for (let at = first; at < tokens.length && wanted.startsWith(read); at++) {
      read += tokens[at].text;
      if (read === wanted) ranges.push({ first: opening.word, last: tokens[at].word });
    }
  });
  return ranges;
}

/** The ranges of all `phrases`. The first is the first at or after the text `near`. */
export function findPhrases(words, { phrases, near = "" }) {
  const tokens = words.flatMap(({ text }, word) => tokensOf(text).map((one) => ({ text: one, word })));
  const from = rangesOf(tokens, near)[0]?.first ?? 0;
  const ranges = phrases.flatMap((phrase) => rangesOf(tokens, phrase));
  const order = ({ first }) => (first < from ? first + words.length : first);
  return ranges.sort((one, other) => order(one) - order(other));
}
