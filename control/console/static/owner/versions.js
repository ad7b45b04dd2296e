// A profile's versions side by side, and why customers cancelled.
import { h } from "../talk/dom.js";
import { gap, title } from "../talk/words.js";
import { count, percent, when } from "./format.js";
import { card, facts, table, tableCard } from "./widgets.js";

const byCount = (counts) => Object.entries(counts).sort((a, b) => b[1] - a[1]);

export function reasonsCard({ reasons }) {
  const rows = byCount(reasons ?? {});
  const all = rows.reduce((sum, [, number]) => sum + number, 0);
  const row = ([kind, number]) => [title(kind || "not given"), `${count(number)} · ${percent(number, all)}`];
  return rows.some(([kind]) => kind) && card("Why customers cancelled", facts(rows.map(row)));
}

function versionsCard([profile, versions]) {
  const outcomes = new Set(versions.flatMap((each) => byCount(each.outcomes).map(([name]) => name)));
  const columns = [
    ["Version", (each) => [h("code", each.version), h("span.hint", `Since ${when(each.first_at)}`)]],
    ["Calls", (each) => count(each.calls), ".end"],
    ...[...outcomes].map((name) => [
      title(name || "no outcome"),
      (each) => percent(each.outcomes[name] ?? 0, each.calls),
      ".end",
    ]),
    ["Turns missed", (each) => percent(each.misses, each.turns), ".end"],
    ["Median gap", (each) => (each.p50 ? gap(each.p50) : "–"), ".end"],
    ["95th", (each) => (each.p95 ? gap(each.p95) : "–"), ".end"],
  ];
  return tableCard(`Versions of ${profile}`, table(columns, versions));
}

/** With one version there is nothing to compare, so it is shown only when its profile is `chosen`. */
export const versionCards = (versions, chosen) =>
  [...Map.groupBy(versions, ({ profile }) => profile)]
    .filter(([, own]) => chosen || own.length > 1)
    .map(versionsCard);
