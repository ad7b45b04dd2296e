// Names and values as people read them.
const LANGUAGES = new Intl.DisplayNames(["en"], { type: "language" });

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const title = (name) => capital(name.replaceAll("_", " "));
export const sentence = (text) => capital(text) + (/[.?!]$/.test(text) ? "" : ".");
export const language = (code) => LANGUAGES.of(code);
export const gap = (ms) => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(2)} s`);

export function clock(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

export function shown(value) {
  if (Array.isArray(value)) return value.map(shown).join(", ");
  return typeof value === "object" && value !== null ? JSON.stringify(value) : String(value ?? "–");
}

const TONES = {
  good: "confirmed done delivered approved ready finished passed",
  info: "callback rescheduled queued running ask confirm pending",
  warn: "human approval escalated dry_run paused conditionally_ready skipped",
  bad: "cancelled blocked failed rejected not_ready lost provider_failed media_timeout congestion",
};

// A tool's status says what the request waits for, which on a cancellation "Confirm" would not.
const STATUSES = { confirm: "Waiting for a yes", ask: "Needs more details", approval: "Held for approval" };
export const toolStatus = (status) => STATUSES[status] ?? title(status);

export const toneOf = (name) =>
  Object.keys(TONES).find((tone) => TONES[tone].split(" ").includes(name)) ?? "plain";
