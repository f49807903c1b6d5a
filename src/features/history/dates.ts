// Dates as people put them in a search. Each is a span of the local calendar, and a week begins on Monday.
import { Refusal } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";

/** In milliseconds since 1970. `to` is the first moment after the span. */
export interface Span {
  from?: number;
  to?: number;
}

const MONTHS = "january february march april may june july august september october november december".split(" ");
const WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split(" ");
const COUNTS = "one two three four five six seven eight nine ten".split(" ");
const HOUR = 3_600_000;

const UNIT = "(minute|hour|day|week|month|year)s?";
const COUNT = `(\\d{1,4}|an?|${COUNTS.join("|")})`;
const MONTH = `(${MONTHS.join("|")}|${MONTHS.map((name) => name.slice(0, 3)).join("|")}|sept)`;
const DAY = "(\\d{1,2})(?:st|nd|rd|th)?";
const YEAR = "(?:,? (20\\d\\d))?";
const PREPOSITION = "(?<=\\b(?:in|on|from|since|after|before|until|date)[ :])";

const span = (from: Date, to: Date): Span => ({ from: from.getTime(), to: to.getTime() });
const countOf = (word = "1"): number => (/\d/.test(word) ? Number(word) : COUNTS.indexOf(word) + 1 || 1);
const monthOf = (name = ""): number => MONTHS.findIndex((month) => month.startsWith(name));
const weekdayOf = (date: Date): number => (date.getDay() + 6) % 7;

/** The start of the minute, day or other unit that lies `back` before the present one. */
function startOf(unit: string | undefined, back: number, now: Date): Date {
  const [year, month, day] = [now.getFullYear(), now.getMonth(), now.getDate()];
  if (unit === "year") return new Date(year - back, 0);
  if (unit === "month") return new Date(year, month - back);
  if (unit === "week") return new Date(year, month, day - weekdayOf(now) - 7 * back);
  if (unit === "day") return new Date(year, month, day - back);
  return new Date(now.getTime() - back * (unit === "hour" ? HOUR : HOUR / 60));
}

const whole = (unit: string | undefined, back: number, now: Date): Span =>
  span(startOf(unit, back, now), startOf(unit, back - 1, now));

/** "3 days ago" is a guess, so it takes in one unit more on each side. */
const around = (unit: string | undefined, back: number, now: Date): Span =>
  span(startOf(unit, back + 1, now), startOf(unit, back - (unit === "hour" || unit === "minute" ? 1 : 2), now));

function lasting(unit: string | undefined, count: number, now: Date): Span {
  const days = { day: 1, week: 7, month: 31, year: 366 }[unit ?? ""];
  return { from: (days ? startOf("hour", 24 * days * count, now) : startOf(unit, count, now)).getTime() };
}

function hours(from: number, to: number, now: Date): Span {
  const at = (hour: number): Date => new Date(now.getFullYear(), now.getMonth(), now.getDate(), hour);
  return span(at(from), at(to));
}

/** A day, or without one a month. Without a year it is the latest that has begun. */
function calendar(year: string | undefined, month: number, day: string | undefined, now: Date): Span | undefined {
  const date = Number(day ?? 1);
  const inYear = Number(year ?? now.getFullYear() - Number(new Date(now.getFullYear(), month, date) > now));
  const from = new Date(inYear, month, date);
  if (from.getMonth() !== month) return undefined;
  return span(from, day ? new Date(inYear, month, date + 1) : new Date(inYear, month + 1));
}

type Reader = (parts: (string | undefined)[], now: Date) => Span | undefined;

/** Longer phrases come first. A name that may also be in a prompt, such as May or Friday, needs a word before it. */
const PHRASES: [pattern: string, read: Reader][] = [
  [
    "(20\\d\\d)[-/](\\d\\d?)(?:[-/](\\d\\d?))?",
    ([year, month, day], now) => calendar(year, Number(month) - 1, day, now),
  ],
  [`${DAY} (?:of )?${MONTH}${YEAR}`, ([day, month, year], now) => calendar(year, monthOf(month), day, now)],
  [`${MONTH} ${DAY}${YEAR}`, ([month, day, year], now) => calendar(year, monthOf(month), day, now)],
  [`${MONTH} (20\\d\\d)`, ([month, year], now) => calendar(year, monthOf(month), undefined, now)],
  [`(?:${PREPOSITION}|last )${MONTH}`, ([month], now) => calendar(undefined, monthOf(month), undefined, now)],
  [`${PREPOSITION}(20\\d\\d)`, ([year], now) => whole("year", now.getFullYear() - Number(year), now)],
  [`(?:the )?(?:last|past) ${COUNT} ${UNIT}`, ([count, unit], now) => lasting(unit, countOf(count), now)],
  [`(?:the last|(?:the )?past|last(?= (?:hour|minute|day))) ${UNIT}`, ([unit], now) => lasting(unit, 1, now)],
  [`(?:a few|a couple of|some) ${UNIT} ago|(?:the )?last few ${UNIT}`, ([a, b], now) => lasting(a ?? b, 7, now)],
  [`${COUNT} ${UNIT} ago`, ([count, unit], now) => around(unit, countOf(count), now)],
  ["(this|last) (week|month|year)", ([which, unit], now) => whole(unit, Number(which === "last"), now)],
  ["(?:the )?day before yesterday", (_, now) => whole("day", 2, now)],
  ["yesterday(?: (?:morning|afternoon|evening))?", (_, now) => whole("day", 1, now)],
  ["(?:earlier )?today|tonight|this (?:morning|afternoon|evening)", (_, now) => whole("day", 0, now)],
  ["last night", (_, now) => hours(-6, 6, now)],
  [
    `(?:${PREPOSITION}|(last) )(${WEEKDAYS.join("|")})`,
    ([last, name = ""], now) => whole("day", (weekdayOf(now) - WEEKDAYS.indexOf(name) + 7) % 7 || (last ? 7 : 0), now),
  ],
];

/** What a word before the date makes of its span. */
const BOUNDS: Record<string, (span: Span) => Span> = {
  since: ({ from }) => ({ from }),
  after: ({ from, to }) => ({ from: to ?? from }),
  before: ({ from }) => ({ to: from }),
  until: ({ to }) => ({ to }),
};

const PATTERNS = PHRASES.map(([pattern, read]): [RegExp, Reader] => [
  new RegExp(`(?<!\\S)(?:(${Object.keys(BOUNDS).join("|")}|date)[ :])?(?:${pattern})(?:['’]s)?(?=[\\s,?!]|\\.?$)`, "g"),
  read,
]);

/** Takes the dates out of lower-case text. Two dates stand for all the time from one to the other. */
export function takeDates(text: string, now: Date): { rest: string; span: Span } {
  const spans: Span[] = [];
  let rest = text;
  for (const [pattern, read] of PATTERNS) {
    rest = rest.replace(pattern, (phrase, bound = "", ...parts) => {
      const found = read(parts, now);
      if (!found) throw new Refusal("invalid_argument", `${quote(phrase)} is not a date. Write it as 2026-03-31.`);
      spans.push(BOUNDS[bound]?.(found) ?? found);
      return "";
    });
  }
  const [unread] = /(?<!\S)(since|after|before|until|date):\S*/.exec(rest) ?? [];
  if (unread) throw new Refusal("invalid_argument", `${quote(unread)} is not a date. Write it as 2026-03-31.`);
  const sorted = (edge: keyof Span): number[] => spans.flatMap((each) => each[edge] ?? []).sort((a, b) => a - b);
  return { rest, span: { from: sorted("from")[0], to: sorted("to").at(-1) } };
}
