import { badge, empty, fill, h } from "../talk/dom.js";
import { title } from "../talk/words.js";
import { get, may, post, watch } from "./api.js";
import { phone, when } from "./format.js";
import { action, cardList, heading, link, noteBox, pager, state, tabs, values } from "./widgets.js";

const PAGE = 50;
const NOTHING = {
  pending: [
    "Nothing is waiting for you",
    "When a profile’s policy holds an action, such as an order over budget, you decide it here.",
  ],
  approved: ["Nothing has been approved", "Approved actions are listed here, with what came of them."],
  rejected: ["Nothing has been rejected", "Rejected actions are listed here, with your notes."],
};

function decision(approval, notes) {
  const { id, tool, arguments: given, caller_name: name, cost, cause, seen } = approval;
  const note = noteBox(id, notes);
  const decide = (verb) => () => post(`/approvals/${id}/${verb}`, { note: note.value, seen });
  const question = (verb, effect) =>
    h(
      ".stack",
      h("p", h("strong", `${verb} “${title(tool)}” for ${name || phone(approval.phone)}?`)),
      values({ ...given, cost }),
      h("p", `${cause} ${effect}`),
    );
  return h(
    ".row",
    note,
    action("Reject", decide("reject"), {
      ask: question("Reject", "It will not run, and cannot be approved later."),
      done: "rejected",
    }),
    action("Approve", decide("approve"), {
      ask: question("Approve", "It runs at once, and cannot be taken back."),
      kind: ".primary",
      done: "approved, and done",
    }),
  );
}

function request(approval, notes) {
  const { status, words, result, note, caller_name: name } = approval;
  const from = h("a", { href: link(`calls/${approval.call_id}`) }, phone(approval.phone));
  return h(
    "article.card.stack",
    h(
      "div",
      h(
        ".row.spread",
        h("h2", title(approval.tool)),
        status === "pending" ? badge("Held", "warn") : state(status),
      ),
      h("p.hint", name && `${name} · `, from, ` · ${approval.profile} · ${when(approval.at)}`),
    ),
    h("p", approval.problem ?? approval.cause),
    values({ ...approval.arguments, ...approval.facts, last_words: words && `“${words}”` }),
    result?.follow_up && h("p.notice.good", result.follow_up),
    status === "pending"
      ? may("operator") && decision(approval, notes)
      : h(
          "p.hint",
          `${title(status)} by ${approval.decided_by}, ${when(approval.decided_at)}${note ? `: ${note}` : ""}`,
        ),
  );
}

export async function approvalsPage({ signal, given }) {
  const { status = "pending", before } = given;
  const notes = {};
  const [list, footer] = [cardList((each) => request(each, notes)), h("div")];
  const draw = ({ approvals }) => {
    list.show(approvals.slice(0, PAGE));
    fill(
      footer,
      !approvals.length && h(".card", empty("shield", ...NOTHING[status])),
      pager("approvals", given, approvals[PAGE] && approvals[PAGE - 1].id),
    );
  };
  await watch(signal, 5, () => get("/approvals", { status, before, limit: PAGE + 1 }), draw);
  const views = Object.keys(NOTHING).map((name) => [
    title(name),
    link("approvals", { status: name }),
    name === status,
  ]);
  const top = heading("Approvals", "Actions that wait for a person’s decision.", tabs("Status", views));
  return [top, list.node, footer];
}
