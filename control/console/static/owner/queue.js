import { empty, fill, h } from "../talk/dom.js";
import { capabilities, get, may, watch } from "./api.js";
import { callColumns, stopButton } from "./calls.js";
import { count, when } from "./format.js";
import { figures, heading, link, pager, table, tableCard } from "./widgets.js";

const DUE = ["next", "no_free_line", "tenant_full", "route_resting"];

const due = ({ cause, until }) => (until ? when(until) : DUE.includes(cause) ? "Now" : "–");

function summary(status) {
  const live = status.mode === "live";
  return figures(
    [
      "Waiting",
      count(status.queued) + (status.queued === status.most_counted ? "+" : ""),
      "paused campaigns included",
    ],
    [
      "On a call",
      count(status.active),
      h("a", { href: link("calls", { status: "active" }) }, "See live calls"),
    ],
    [
      "Dialler",
      live ? "Live" : "Dry run",
      live
        ? "customers are rung"
        : h("a", { href: link("calls", { status: "dry_run" }) }, "See what would have rung"),
    ],
    [
      "Quiet hours",
      status.quiet_hours.replace("-", "–").replace(/^none$/, "None"),
      "in the customer’s time zone",
    ],
  );
}

export async function queuePage({ signal, given }) {
  const { profiles } = await capabilities();
  const body = h(".stack");
  const columns = [
    ...callColumns(profiles),
    [
      "Waiting because",
      ({ waiting }) => [waiting.text, h("span.hint.phone-only", waiting.until && when(waiting.until))],
    ],
    ["Due", ({ waiting }) => due(waiting), ".end.minor"],
    ["", stopButton, ".end"],
  ];
  const nothing = () =>
    empty(
      "clock",
      given.after ? "No later calls are waiting" : "Nothing is waiting to be dialled",
      "Calls wait here for their time, for a free line, or for another attempt.",
      may("operator") && h("a.button", { href: link("campaigns/new") }, "Upload a campaign"),
    );
  await watch(
    signal,
    3,
    () => Promise.all([get("/console/status"), get("/console/queue", given)]),
    ([status, { calls, next }]) =>
      fill(
        body,
        summary(status),
        tableCard(
          null,
          calls.length ? table(columns, calls) : nothing(),
          pager("queue", given, next, { key: "after", labels: ["Soonest", "Later"] }),
        ),
      ),
  );
  return [heading("Queue"), body];
}
