// Numbers and times, in the browser's own locale and time zone.
import { shown } from "../talk/words.js";

const TIME = { hour: "numeric", minute: "2-digit" };
const DAY = { day: "numeric", month: "short" };

export const count = (number) => (number ?? 0).toLocaleString();
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (part, whole) => (whole ? `${Math.round((100 * part) / whole)}%` : "–");
export const compact = (number) => number.toLocaleString([], { notation: "compact" });
export const exactly = (moment) =>
  new Date(moment).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export const money = (amount, currency) =>
  (amount ?? 0).toLocaleString([], {
    style: "currency",
    currency,
    maximumFractionDigits: amount >= 100 || !amount ? 0 : 2,
  });

export function bytes(size) {
  const power = Math.min(Math.floor(Math.log10(Math.max(size, 1)) / 3), 4);
  return `${Number((size / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

export function when(moment) {
  const [date, now] = [new Date(moment), new Date()];
  if (date.getFullYear() !== now.getFullYear())
    return date.toLocaleDateString([], { ...DAY, year: "numeric" });
  return date.toLocaleString([], date.toDateString() === now.toDateString() ? TIME : { ...DAY, ...TIME });
}

/** Whom and what a call is about: the first values of its payload, in its profile's order. */
export function about({ profile, payload }, profiles) {
  const declared = profiles.find(({ name }) => name === profile)?.payload.map(({ name }) => name);
  return (declared ?? Object.keys(payload))
    .map((name) => payload[name])
    .filter(Boolean)
    .slice(0, 3)
    .map(shown)
    .join(" · ");
}

export const phone = (number) => number.replace(/^(\+91)(\d{5})(\d{5})$/, "$1\u00a0$2\u00a0$3") || "Withheld";
