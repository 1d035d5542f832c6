const filler = new Set(
  `a about after all also an and any are as at be been before but by can command do does each else example for from given
  gives has have if in input into is it its javascript js line main may module must no node not of on one only or other
  output print prints program py python python3 return returns script should so standard such takes than that the their
  them then there these they this to two typescript use uses using was when where which while will with write you your`.split(
    /\s+/,
  ),
);

/** The words that carry meaning, in lower case, with `snake_case` and `camelCase` taken apart. */
export function keywords(text: string): string[] {
  const words =
    text
      .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
      .toLowerCase()
      .match(/\p{L}[\p{L}\p{N}]+/gu) ?? [];
  return words.filter((word) => word.length <= 40 && !filler.has(word));
}

/** Crude, but enough for `days` to meet `day` and `parsing` to meet `parse`. */
export function stem(word: string): string {
  return word.replace(/(?<=..[^s])s$/, '').replace(/(?<=.{4})(?:ing|ed|e)$/, '');
}

export function stems(text: string): string[] {
  return [...new Set(keywords(text).map(stem))];
}

/** The items that match `wanted` at least half as well as the best one, best first. Rare words and names count most. */
export function bestMatches<T>(items: T[], wanted: string, read: (item: T) => { name?: string; text: string }): T[] {
  const scored = items.map((item) => {
    const { name = '', text } = read(item);
    return { item, name: stems(name), words: new Set(stems(`${name} ${text}`)), score: 0 };
  });
  for (const word of stems(wanted)) {
    // Library names run their words together, as in `isleap`.
    const inName = (name: string[]): boolean =>
      word.length > 2 && name.some((part) => part.startsWith(word) || part.endsWith(word));
    const hits = scored.filter(({ name, words }) => words.has(word) || inName(name));
    for (const hit of hits) hit.score += Math.log(1 + items.length / hits.length) * (inName(hit.name) ? 2 : 1);
  }
  scored.sort((a, b) => b.score - a.score);
  return scored.filter(({ score }) => score > 0 && score >= (scored[0]?.score ?? 0) / 2).map(({ item }) => item);
}
