import { empty, fill, h, icon } from "../talk/dom.js";
import { title } from "../talk/words.js";
import { get, may, post, watch } from "./api.js";
import { count, exactly, plural, when } from "./format.js";
import { problemsCard, uploadPage } from "./upload.js";
import {
  action,
  card,
  crumb,
  facts,
  figures,
  heading,
  link,
  pager,
  state,
  table,
  tableCard,
} from "./widgets.js";

const total = ({ calls }) => Object.values(calls).reduce((a, b) => a + b, 0);
const left = ({ calls }) => (calls.queued ?? 0) + (calls.active ?? 0);

function progress(campaign) {
  const { finished, total: all } = campaign.rows;
  const bar = h(".bar", h("i", { style: { width: `${(100 * finished) / (all || 1)}%` } }));
  return [bar, h("span.hint", `${count(finished)} of ${count(all)} finished`)];
}

function pauseButton({ id, state: now }) {
  const change = (verb) => () => post(`/campaigns/${id}/${verb}`);
  if (now === "running")
    return action("Pause", change("pause"), { done: "paused; calls in progress go on to their end" });
  return now === "paused" && action("Resume", change("resume"), { done: "resumed" });
}

export async function campaignsPage({ signal, given }) {
  const body = h("div");
  const upload = () =>
    may("operator") && h("a.button.primary", { href: link("campaigns/new") }, icon("up"), "Upload a sheet");
  const columns = [
    [
      "Campaign",
      ({ id, name, profile }) => [h("a", { href: link(`campaigns/${id}`) }, name), h("span.hint", profile)],
    ],
    ["State", (campaign) => state(campaign.state)],
    ["Progress", progress, ".minor"],
    ["Uploaded", (campaign) => when(campaign.created_at), ".end.minor"],
    ["", pauseButton, ".end"],
  ];
  const nothing = () =>
    empty(
      "sheet",
      "No campaigns yet",
      "Upload a CSV or Excel file with one row for each call. You see a preview before anyone is rung.",
      upload(),
    );
  await watch(
    signal,
    5,
    () => get("/campaigns", given),
    ({ campaigns, next }) =>
      fill(
        body,
        tableCard(
          null,
          campaigns.length ? table(columns, campaigns) : nothing(),
          pager("campaigns", given, next),
        ),
      ),
  );
  return [
    heading("Campaigns", "Lists of calls from a spreadsheet.", body.querySelector("table") && upload()),
    body,
  ];
}

function campaignBody(campaign) {
  const { id, calls, outcomes } = campaign;
  const ask = `Cancel this campaign? Its ${plural(calls.queued ?? 0, "waiting call")} will never be dialled.`;
  const open = ["running", "paused"].includes(campaign.state);
  const outcome = ([name, number]) => [
    title(name),
    h("a", { href: link("calls", { campaign_id: id, outcome: name }) }, count(number)),
  ];
  const reached = Object.entries(outcomes).sort((a, b) => b[1] - a[1]);
  return [
    h(
      "div",
      crumb("campaigns", "Campaigns"),
      heading(
        [campaign.name, state(campaign.state)],
        `${campaign.profile} · ${exactly(campaign.created_at)}`,
        h("a.button", { href: `/campaigns/${id}/results.csv` }, icon("download"), "Results"),
        h("a.button", { href: `/campaigns/${id}/results.xlsx` }, icon("download"), "As Excel"),
        pauseButton(campaign),
        open &&
          action("Cancel campaign", () => post(`/campaigns/${id}/cancel`), {
            ask,
            kind: ".danger",
            done: "the campaign is cancelled",
          }),
      ),
    ),
    figures(
      ["Calls", count(total(campaign)), h("a", { href: link("calls", { campaign_id: id }) }, "See them all")],
      [
        "Finished",
        `${count(campaign.rows.finished)} of ${count(campaign.rows.total)}`,
        calls.dry_run
          ? `${count(calls.dry_run)} not rung, in a dry run`
          : `${count(calls.cancelled)} called off`,
      ],
      ["Still to go", count(left(campaign)), `${count(calls.active)} on a call now`],
      [
        "Rows left out",
        count(campaign.refused + campaign.repeated + campaign.skipped),
        `${count(campaign.refused)} refused, ${count(campaign.repeated)} repeated, ${count(campaign.skipped)} skipped`,
      ],
    ),
    h(
      ".columns",
      card("Outcomes", reached.length ? facts(reached.map(outcome)) : h("p.hint", "None yet.")),
      problemsCard(campaign),
    ),
  ];
}

export async function campaignPage({ signal, id }) {
  if (id === "new") return uploadPage();
  const body = h(".stack");
  await watch(
    signal,
    5,
    () => get(`/campaigns/${id}`),
    (campaign) => fill(body, campaignBody(campaign)),
  );
  return body;
}
