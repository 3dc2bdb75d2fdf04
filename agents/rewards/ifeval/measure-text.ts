// IFEval's own code asks trained models (NLTK's Punkt, langdetect) for these. Here they are rules and franc.

/** IFEval's languages, by their two-letter and their three-letter codes. */
export const LANGUAGES: Record<string, string> = Object.fromEntries(
  (
    "en:eng es:spa pt:por ar:arb hi:hin fr:fra ru:rus de:deu ja:jpn it:ita bn:ben uk:ukr th:tha ur:urd ta:tam " +
    "te:tel bg:bul ko:kor pl:pol he:heb fa:pes vi:vie ne:npi sw:swh kn:kan mr:mar gu:guj pa:pan ml:mal fi:fin"
  )
    .split(" ")
    .map((pair) => pair.split(":") as [string, string]),
);

/** How near to the likeliest language English must come. Trigrams alone often place a short English text second. */
const ENGLISH_MARGIN = 0.9;

/** What a language's spelling lacks and a neighbour's has. Trigrams alone take short Russian texts for Bulgarian. */
const NEVER_WRITTEN: Record<string, RegExp> = {
  bul: /[ыэёіїєґ]|ь(?!о)/giu,
  ukr: /[ыэёъ]/giu,
  rus: /[іїєґ]|ъ(?![еёюя])/giu,
};
/** A long text may quote a foreign name. */
const FOREIGN_SHARE = 0.005;

function mayBeIn(text: string, code: string): boolean {
  const foreign = NEVER_WRITTEN[code];
  return !foreign || (text.match(foreign)?.length ?? 0) <= text.length * FOREIGN_SHARE;
}

/** A text without letters is in no other language, and passes. */
export async function isInLanguage(text: string, language: string): Promise<boolean> {
  if (!/\p{L}/u.test(text)) return true;
  const { francAll } = await import("franc");
  const only = Object.values(LANGUAGES).filter((code) => mayBeIn(text, code));
  const ranked = francAll(text, { only, minLength: 1 });
  const [, likeness = 0] = ranked.find(([code]) => code === LANGUAGES[language]) ?? [];
  const isPlainEnglish = language === "en" && /\b(?:the|and|of|with|that|you|this)\b/i.test(text);
  return likeness >= (isPlainEnglish ? ENGLISH_MARGIN : 1);
}

const ABBREVIATION =
  /^(?:mrs?|ms|dr|prof|st|jr|sr|vs|inc|corp|co|ltd|gen|sen|rep|col|lt|ft|ave|jan|feb|aug|sept?|oct|nov|dec|[ap]\.m|u\.[skn]|u\.s\.a|d\.c|ph\.d)$/i;
const OPENS_SENTENCE = /^(?:The|In|It|He|But|This|However|If|They|There|These|When|While|So|I)\b/;

function endsSentence(word: string, mark: string, next: string): boolean {
  if (!mark.endsWith(".")) return true;
  if (mark.endsWith("..") || ABBREVIATION.test(word)) return OPENS_SENTENCE.test(next);
  if (/^\p{L}$/u.test(word)) return OPENS_SENTENCE.test(next) || !/^[\p{L};:,.!?]/u.test(next);
  return !/^-?[.,]?\d[\d,.-]*$/.test(word) || !/^[\p{Ll};:,.!?]/u.test(next);
}

export function countSentences(text: string): number {
  const whole = text.trim();
  let [count, from] = [0, 0];
  for (const { 0: all, 1: mark = "", index } of whole.matchAll(
    /(?<![.?!])([.?!]+)(?:["')\]}]+(?=\s|$)|(?=[\s)";}\]*:@'({[]))/g,
  )) {
    const end = index + all.length;
    if (end === whole.length) break;
    const word = /[^\s("'`{[*:;@)\]}]*$/.exec(whole.slice(Math.max(0, index - 30), index))?.[0] ?? "";
    if (endsSentence(word, mark, whole.slice(index + mark.length, end + 30).trimStart()))
      [count, from] = [count + 1, end];
  }
  return count + (from < whole.length ? 1 : 0);
}

export const isUpperCase = (text: string): boolean =>
  /\p{Uppercase}/u.test(text) && !/[\p{Lowercase}\p{Lt}]/u.test(text);
export const isLowerCase = (text: string): boolean =>
  /\p{Lowercase}/u.test(text) && !/[\p{Uppercase}\p{Lt}]/u.test(text);

/** Words part as in the Penn Treebank: a hyphen joins, and "DON'T" is two. */
export function countCapitalWords(text: string): number {
  return text
    .replace(/(?<=[^\s'])(n't|'(?:s|m|d|ll|re|ve))(?![\p{L}\p{N}])/giu, " $1")
    .replace(/\b(can)(not)\b/gi, "$1 $2")
    .split(/[\s;@#$%&?!*()[\]{}<>"`«»“”‘’„\u2012-\u2015]|[:,](?!\d)|\.{2,}|--/)
    .filter(isUpperCase).length;
}
