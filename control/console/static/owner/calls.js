import { badge, empty, fill, h, icon, select } from "../talk/dom.js";
import { capital, clock, title } from "../talk/words.js";
import { capabilities, changed, get, may, post, watch } from "./api.js";
import { kindBadge } from "./follow-ups.js";
import { about, exactly, phone, when } from "./format.js";
import { action, crumb, heading, link, pager, state, table, tableCard } from "./widgets.js";

const STATUSES = {
  active: "Live",
  queued: "Queued",
  done: "Finished",
  cancelled: "Called off",
  dry_run: "Dry run",
};
const KINDS = { outbound: "Outgoing", inbound: "Incoming", trial: "Trial" };
const PARTIAL =
  "Only recent calls were searched for parts of words. To find older ones too, use whole words or the end of the number.";

let lastList = {};
/** Back to the list, with the search that it last had. */
export const callsCrumb = () => crumb("calls", "Calls", lastList);

export const kindOf = (call) => KINDS[call.trial ? "trial" : call.direction];
export const reasonOf = ({ reason }) => reason && (reason.includes(" ") ? capital(reason) : title(reason));
export const nameOf = (call) => (call.trial ? "Browser trial" : phone(call.phone));

/** A call that the owner called off is not an order that the customer cancelled, so they look different. */
export function result(call) {
  if (call.follow_up === "escalation")
    return [kindBadge(call.follow_up), " ", result({ ...call, follow_up: null })];
  if (call.status === "active") return badge("Live", "good.live");
  if (call.outcome) return state(call.outcome);
  if (call.status === "done") return state(call.reason ?? "finished");
  return call.status === "cancelled" ? badge(STATUSES.cancelled) : state(call.status);
}

/** Hang up, or take off the queue. */
export function stopButton(call) {
  const stop = () => post(`/calls/${call.id}/cancel?only_queued=${call.status === "queued"}`);
  const who = call.trial ? "this trial" : phone(call.phone);
  if (call.status === "active")
    return action("Hang up", stop, { kind: ".danger", ask: `Hang up on ${who} now?`, done: "hanging up" });
  const ask = `Take the call to ${who} off the queue? It will not be dialled.`;
  return call.status === "queued" && action("Call off", stop, { ask, done: "the call is off the queue" });
}

/** The columns that every list of calls starts with. */
export function callColumns(profiles) {
  return [
    [
      "Call",
      (call) => [
        h("a", { href: link(`calls/${call.id}`) }, nameOf(call)),
        h("span.hint.clipped", about(call, profiles) || kindOf(call)),
      ],
    ],
    ["Profile", (call) => [call.profile, h("span.hint.clipped", call.tenant)], ".minor"],
  ];
}

/** Ids start with their time, so the end of a day is an id to page from. */
function idAfter(day) {
  const ms = Math.max(new Date(`${day}T24:00`).getTime() || 0, 0);
  return ms.toString(16).padStart(12, "0").padEnd(32, "0");
}

function filters(given, profiles, apply) {
  const choice = (name, all, options) =>
    select({ name, "aria-label": title(name) }, [["", all], ...options], given[name]);
  const outcomes = [...new Set(profiles.flatMap((profile) => profile.outcomes))].sort();
  let typing;
  const oninput = ({ target }) => {
    clearTimeout(typing);
    typing = setTimeout(
      () => form.isConnected && apply(Object.fromEntries(new FormData(form))),
      target.name === "q" ? 250 : 0,
    );
  };
  const form = h(
    "form.row.filters",
    { role: "search", oninput, onsubmit: (event) => event.preventDefault() },
    h("input", {
      type: "search",
      name: "q",
      value: given.q,
      maxlength: 200,
      "aria-label": "Search",
      placeholder: "Number, name or words said",
    }),
    choice(
      "profile",
      "All profiles",
      profiles.map(({ name }) => [name, name]),
    ),
    choice("status", "Any status", Object.entries(STATUSES)),
    choice("outcome", "Any outcome", [
      ...outcomes.map((name) => [name, title(name)]),
      ["none", "No outcome"],
    ]),
    choice("kind", "Any kind", Object.entries(KINDS)),
    h("input", {
      type: "date",
      name: "until",
      value: given.until,
      "aria-label": "Added up to this day",
      title: "Added up to this day",
    }),
  );
  return form;
}

export async function callsPage({ signal, given }) {
  const { profiles } = await capabilities();
  const list = h(".stack");
  lastList = given;
  const more = ({ follow_up: kind, attempts }) =>
    [kind && kind !== "escalation" && title(kind), attempts > 1 && `${attempts} attempts`]
      .filter(Boolean)
      .join(" · ");
  const time = ({ dialled_at: dialled, created_at: created }) =>
    h("time", { title: exactly(dialled ?? created) }, !dialled && "Added ", when(dialled ?? created));
  const columns = [
    ...callColumns(profiles),
    ["Result", (call) => [result(call), h("span.hint", more(call))]],
    ["Length", (call) => (call.seconds === null ? "–" : clock(call.seconds)), ".end.minor"],
    ["When", (call) => (call.status === "active" && stopButton(call)) || time(call), ".end"],
  ];
  const nothing = () =>
    Object.values(given).some(Boolean)
      ? empty(
          "search",
          "No calls match",
          "Search looks in numbers, references, the calls’ details and what callers said.",
          h("a.button", { href: link("calls") }, "Clear the filters"),
        )
      : empty(
          "phone",
          "No calls yet",
          "Every call appears here as it happens, with its transcript and recording.",
          may("operator") &&
            h("a.button.primary", { href: link("try") }, icon("microphone"), "Make a trial call"),
        );
  const load = async () => {
    const { until, ...wanted } = given;
    const page = await get("/console/calls", {
      ...wanted,
      before: wanted.before ?? (until && idAfter(until)),
    });
    return { ...page, given };
  };
  const draw = ({ calls, next, partial }) =>
    fill(
      list,
      partial && h("p.notice.info", PARTIAL),
      tableCard(null, calls.length ? table(columns, calls) : nothing(), pager("calls", given, next)),
    );
  const apply = (chosen) => {
    given = { campaign_id: given.campaign_id, tenant: given.tenant, ...chosen };
    lastList = given;
    history.replaceState(null, "", link("calls", given));
    changed();
  };
  await watch(signal, 3, load, draw);
  const scope = given.campaign_id ? "Of one campaign." : given.tenant && `Of ${given.tenant}.`;
  return [heading("Calls", scope), filters(given, profiles, apply), list];
}
