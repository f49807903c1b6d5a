// From text to the terms that are indexed and looked up.
import { stemmer } from "stemmer";

const DETERMINERS = "a an the my our your his her its their this that these those it them some any";
const FUNCTION_WORDS = `and are as at be but by can could do does for from get go goes has have how i in into is just like me
  of off on only or out s should so than then there to too up we what when where which while will with would you
  about all also am been don each else got if m much no not now one over own really something such t they thing things very was`;
const ASKING = "create generate generation help make need please turn use using want workflow";

const wordsIn = (text: string): Set<string> => new Set(text.split(/\s+/));
const UNSPOKEN = wordsIn(DETERMINERS);
const STOP_WORDS = wordsIn(`${DETERMINERS} ${FUNCTION_WORDS} ${ASKING}`);

const SAME_WORD = new Map(
  Object.entries({
    image: "picture pic photo photograph img snapshot",
    video: "clip movie film footage vid",
    upscale: "upres",
    "3d": "mesh",
    color: "colour",
    colorize: "colourise colourize",
    text: "txt",
  }).flatMap(([word, others]) => others.split(" ").map((other) => [stemmer(other), stemmer(word)])),
);

/** Splits `LoadImage`, `wan2.2_i2v` and "Wan 2.2" alike. Joined forms such as `faceid` are kept beside their parts. */
export function tokenize(text: string): string[] {
  return (text.match(/\d+d\b|[\p{L}\p{N}]+(?:\.\d+)?/giu) ?? []).flatMap((word) => {
    const parts = word.split(
      /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})|(?<=\p{L}{2})(?=\d+(?:\.\d+)?$)|(?<=^\d+)(?=\p{L}{3})/u,
    );
    return parts.length > 1 ? [word, ...parts, ...parts.slice(1).map((part, index) => parts[index] + part)] : word;
  });
}

function stemOf(word: string): string {
  const stem = stemmer(word);
  // The stemmer takes "anime" for a form of "animate".
  return word === "anime" ? word : (SAME_WORD.get(stem) ?? stem);
}

export function termsOf(text: string): string[] {
  return tokenize(text).flatMap((token) => {
    const word = token.toLowerCase();
    return STOP_WORDS.has(word) ? [] : stemOf(word);
  });
}

export function hasStopWord(text: string): boolean {
  return tokenize(text).some((token) => STOP_WORDS.has(token.toLowerCase()));
}

/** Neighbouring words, since "cut out" and "from the back" say more than their parts. */
export function pairsOf(text: string): string[] {
  return text
    .toLowerCase()
    .split(/[,.:;]/)
    .flatMap((clause) => {
      const stems = tokenize(clause)
        .filter((word) => !UNSPOKEN.has(word))
        .map(stemOf);
      return stems.slice(1).map((stem, index) => `${stems[index]} ${stem}`);
    });
}
