import { badge, empty, fill, h } from "../talk/dom.js";
import { shown, title } from "../talk/words.js";
import { get, post, watch } from "./api.js";
import { phone, when } from "./format.js";
import { action, heading, link, pager, state, tabs, values } from "./widgets.js";

const PAGE = 50;
const NOTHING = {
  pending: [
    "Nothing is waiting for you",
    "When a profile’s policy holds an action, such as an order over budget, you decide it here.",
  ],
  approved: ["Nothing has been approved", "Approved actions are listed here, with what came of them."],
  rejected: ["Nothing has been rejected", "Rejected actions are listed here, with your notes."],
};

/** `notes` keeps what has been typed while the list is drawn again. */
function decision({ id, tool, arguments: given, cause, seen }, notes) {
  const note = h("input.grow", {
    "aria-label": "Note",
    placeholder: "Note (optional)",
    maxlength: 2000,
    value: notes[id],
    oninput: () => (notes[id] = note.value),
  });
  const decide = (verb) => () => post(`/approvals/${id}/${verb}`, { note: note.value, seen });
  const ask = `Approve “${title(tool)}” (${shown(Object.values(given))})? ${cause} It runs at once, and cannot be taken back.`;
  return h(
    ".row",
    note,
    action("Reject", decide("reject"), { done: "rejected" }),
    action("Approve", decide("approve"), { ask, kind: ".primary", done: "approved, and done" }),
  );
}

function request(approval, notes) {
  const { status, words, result, note } = approval;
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
      h("p.hint", approval.caller_name && `${approval.caller_name} · `, from, ` · ${approval.profile} · ${when(approval.at)}`),
    ),
    h("p", approval.problem ?? approval.cause),
    values({ ...approval.arguments, ...approval.facts, last_words: words && `“${words}”` }),
    result?.follow_up && h("p.notice.good", result.follow_up),
    status === "pending"
      ? decision(approval, notes)
      : h(
          "p.hint",
          `${title(status)} by ${approval.decided_by}, ${when(approval.decided_at)}${note ? `: ${note}` : ""}`,
        ),
  );
}

export async function approvalsPage({ signal, given }) {
  const { status = "pending", before } = given;
  const [body, notes] = [h(".stack"), {}];
  const draw = ({ approvals }) =>
    fill(
      body,
      approvals.length
        ? h(
            ".columns.cards",
            approvals.slice(0, PAGE).map((each) => request(each, notes)),
          )
        : h(".card", empty("shield", ...NOTHING[status])),
      pager("approvals", given, approvals[PAGE] && approvals[PAGE - 1].id),
    );
  await watch(signal, 5, () => get("/approvals", { status, before, limit: PAGE + 1 }), draw);
  const views = Object.keys(NOTHING).map((name) => [
    title(name),
    link("approvals", { status: name }),
    name === status,
  ]);
  return [heading("Approvals", "Actions that wait for a person’s decision.", tabs("Status", views)), body];
}
