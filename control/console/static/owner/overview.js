import { empty, fill, h, icon, select } from "../talk/dom.js";
import { gap, title, toneOf } from "../talk/words.js";
import { capabilities, get, may, me, watch } from "./api.js";
import { chart } from "./charts.js";
import { compact, count, money, percent, plural } from "./format.js";
import { healthCards } from "./health.js";
import { reasonsCard, versionCards } from "./versions.js";
import { figures, heading, link, table, tableCard, tabs } from "./widgets.js";

const PERIODS = { "24h": "24 hours", "7d": "7 days", "30d": "30 days", "90d": "90 days" };
const COLOURS = { good: "var(--agent)", bad: "#dd6558", info: "#4b8fe0", warn: "var(--caller)" };
const SPARE_COLOURS = ["#9372db", "#d56ba5", "#7d9b3a", "#3aa6b9", "#8b97b3", "#a8794f"];

function outcomeSeries(totals) {
  const taken = new Set();
  let spare = 0;
  const of = (name) => (point) => point.outcomes?.[name] ?? 0;
  const names = Object.keys(totals)
    .filter(Boolean)
    .sort((a, b) => totals[b] - totals[a]);
  const named = names.map((name) => {
    const own = COLOURS[toneOf(name)];
    const colour = own && !taken.has(own) ? own : SPARE_COLOURS[spare++ % SPARE_COLOURS.length];
    taken.add(colour);
    return { name: title(name), colour, of: of(name) };
  });
  return [...named, { name: "No outcome", colour: "var(--edge)", of: of("") }];
}

function charts({ series: points, total, span, zone, currency }) {
  const style = span === "hour" ? { hour: "numeric" } : { day: "numeric", month: "short" };
  const label = ({ start }) => new Date(start).toLocaleString([], { ...style, timeZone: zone });
  const shared = { points, total, label };
  const gaps = [
    ["Median", "p50", "var(--agent)"],
    ["95th", "p95", "#4b8fe0"],
    ["99th", "p99", "#9372db"],
  ];
  const answered = ({ rung, answered }) => (rung ? (100 * answered) / rung : null);
  const spent = currency
    ? { name: "Estimated cost", format: (amount) => money(amount, currency), key: "cost" }
    : { name: "Minutes of talk", format: count, key: "minutes" };
  return h(
    ".columns",
    chart({
      ...shared,
      name: "Outcomes",
      series: outcomeSeries(total.outcomes ?? {}),
      format: count,
      tick: compact,
      stacked: true,
    }),
    chart({
      ...shared,
      name: "Reply gap",
      series: gaps.map(([name, key, colour]) => ({ name, colour, of: (point) => point[key] })),
      format: gap,
      tick: (ms) => (ms < 1000 ? `${ms} ms` : `${ms / 1000} s`),
    }),
    chart({
      ...shared,
      name: "Answer rate",
      series: [{ name: "Answered by a person", colour: "var(--agent)", of: answered }],
      format: (share) => `${Math.round(share)}%`,
      most: 100,
    }),
    chart({
      ...shared,
      ...spent,
      series: [{ name: "Total", colour: "#8b97b3", of: (point) => point[spent.key] ?? 0 }],
      tick: compact,
      stacked: true,
    }),
  );
}

function headline({ total, currency }) {
  const minutes = plural(total.minutes ?? 0, "minute");
  return figures(
    [
      "Calls finished",
      count(total.calls),
      total.calls ? `${percent(total.settled, total.calls)} reached an outcome` : "None in this period",
    ],
    [
      "Answer rate",
      percent(total.answered, total.rung),
      `${count(total.answered)} of ${plural(total.rung ?? 0, "ring")}`,
    ],
    [
      "Median reply gap",
      total.p50 ? gap(total.p50) : "–",
      total.p95 ? `95% within ${gap(total.p95)}` : "No spoken replies yet",
    ],
    [
      "Estimated cost",
      currency ? money(total.cost, currency) : "–",
      currency ? `for ${minutes}` : !me.tenant && ["Set ", h("code", "[console.prices]")],
    ],
  );
}

function breakdown(noun, key, rows, currency, given) {
  const columns = [
    [title(noun), ({ name }) => h("a", { href: link("", { ...given, [key]: name }) }, name)],
    ["Calls", (row) => count(row.calls), ".end"],
    ["Answered", (row) => percent(row.answered, row.rung), ".end"],
    ["Outcome", (row) => percent(row.settled, row.calls), ".end.minor"],
    currency
      ? ["Cost", (row) => money(row.cost, currency), ".end.minor"]
      : ["Minutes", (row) => count(row.minutes), ".end.minor"],
  ];
  return rows.length > 0 && tableCard(`By ${noun}`, table(columns, rows.slice(0, 12)));
}

function body(data, given) {
  if (!data.profiles.length) {
    const text =
      "Outcomes, answer rate and reply gaps appear here as real calls finish. Trials are not counted.";
    const starts = may("operator") && [
      h("a.button.primary", { href: link("try") }, icon("microphone"), "Talk to your agent"),
      h("a.button", { href: link("campaigns/new") }, "Upload a campaign"),
    ];
    return h(".card", empty("overview", "No calls in this period", text, starts));
  }
  const { profiles, tenants, currency } = data;
  const tables = [
    breakdown("profile", "profile", profiles, currency, given),
    !me.tenant && breakdown("shop", "tenant", tenants, currency, given),
    reasonsCard(data.total),
  ];
  return [headline(data), charts(data), h(".columns", tables), versionCards(data.versions, given.profile)];
}

export async function overviewPage({ signal, given }) {
  const { period = "7d", profile = "", tenant = "" } = given;
  const [figuresNode, healthNode] = [h(".stack"), h(".columns.thirds")];
  let shops;
  const draw = (data) => {
    shops = new Set([...data.tenants.map(({ name }) => name), tenant].filter(Boolean));
    fill(figuresNode, body(data, given));
  };
  const drawHealth = (health) => fill(healthNode, healthCards(health));
  const { profiles, broken_profiles: broken } = await capabilities();
  await Promise.all([
    watch(signal, 20, () => get("/console/overview", { period, profile, tenant }), draw),
    me.tenant || watch(signal, 20, () => get("/console/health"), drawHealth),
  ]);
  const filter = (name, label, names) =>
    select(
      {
        name,
        "aria-label": label,
        onchange: ({ target }) => (location.hash = link("", { ...given, [name]: target.value })),
      },
      [["", `All ${label.toLowerCase()}s`], ...names.map((each) => [each, each])],
      given[name],
    );
  const periods = Object.entries(PERIODS).map(([key, text]) => [
    text,
    link("", { ...given, period: key }),
    key === period,
  ]);
  return [
    heading(
      "Overview",
      null,
      filter(
        "profile",
        "Profile",
        profiles.map(({ name }) => name),
      ),
      !me.tenant && shops.size > 0 && filter("tenant", "Shop", [...shops]),
      tabs("Period", periods),
    ),
    Object.entries(broken).map(([name, problem]) =>
      h("p.notice.bad", h("strong", `The profile ${name} cannot be used. `), problem),
    ),
    figuresNode,
    healthNode,
  ];
}
