// What needs a person, with the caller's own words.
import { badge, empty, field, fill, h, icon, iconButton, select } from "../talk/dom.js";
import { sentence, title } from "../talk/words.js";
import { capabilities, get, may, me, post, query, toast, watch } from "./api.js";
import { about, phone, when } from "./format.js";
import { action, cardList, confirmed, heading, link, noteBox, pager, tabs, values } from "./widgets.js";

const KINDS = {
  escalation: ["Escalation", "bad"],
  correction: ["Correction", "warn"],
  hand_over: ["Hand-over", "warn"],
  bad_number: ["Bad number", "plain"],
  question: ["Question", "info"],
  remark: ["Remark", "plain"],
};
const MARGIN_S = 0.4;
const speaker = new Audio();

export const kindBadge = (kind) => badge(...KINDS[kind]);

function listen({ audio, start_ms: start, end_ms: end }) {
  const until = end > start ? `,${end / 1000 + MARGIN_S}` : "";
  speaker.src = `${audio}#t=${Math.max(start / 1000 - MARGIN_S, 0)}${until}`;
  speaker.play().catch(({ name }) => name === "AbortError" || toast("the recording cannot be played", "bad"));
}

const quote = (said) =>
  h(
    "li.quote",
    said.audio && iconButton("play", "Listen", () => listen(said)),
    h("q", { dir: "auto" }, said.text),
  );

/** The profile's own action, such as applying a corrected address, with its values open to a last edit. */
function offer(callId, { name, label, values: offered }) {
  const inputs = Object.entries(offered).map(([key, value]) => h("input", { name: key, value }));
  const form = h(
    ".stack",
    h("p", `${label}?`),
    inputs.map((input) => field(title(input.name), input)),
  );
  const apply = async () => {
    if (!(await confirmed(form, "Apply"))) return;
    const edited = Object.fromEntries(inputs.map((input) => [input.name, input.value]));
    toast((await post(`/calls/${callId}/actions/${name}`, { values: edited })).message);
  };
  return action(label, apply, { kind: ".primary" });
}

/** An offer may ask a shop for the order, so that waits until the card is on the screen. */
function offers({ call_id: callId }) {
  const node = h(".row", h("span"));
  const observer = new IntersectionObserver(async (entries) => {
    if (!entries.at(-1).isIntersecting) return;
    observer.disconnect();
    const found = await get(`/calls/${callId}/actions`).then(
      ({ actions }) => actions.map((each) => offer(callId, each)),
      (error) => h("p.hint", `It cannot be applied from here: ${error.message}`),
    );
    fill(node, found);
  });
  observer.observe(node);
  return node;
}

/** Without `profiles` it leaves out what the call's own page shows already. */
export function followUpCard(item, notes, profiles) {
  const { id, status, changed_by: by } = item;
  const open = status === "open";
  const note = noteBox(id, notes, item.note);
  const change = (to) => async () => {
    await post(`/follow-ups/${id}`, { status: to, note: note.value });
    delete notes[id];
  };
  const source = [item.tenant, item.profile, when(item.created_at)].filter(Boolean).join(" · ");
  const number = h(
    "a",
    { href: link(`calls/${item.call_id}`) },
    item.phone ? phone(item.phone) : "No number",
  );
  const badges = h(".row", kindBadge(item.kind), !open && badge("Done", "good"));
  const reason = h("p", h("strong", sentence(item.reason)));
  const tools = open
    ? [
        note,
        action("Save note", change(), { done: "saved" }),
        action("Done", change("done"), { done: "done" }),
      ]
    : action("Open again", change("open"), { done: "it is open again" });
  return h(
    "article.card.stack.follow-up",
    profiles
      ? [
          h(
            "div",
            h(".row.spread", h("h2", number), badges),
            h("p", about(item, profiles)),
            h("p.hint", source),
          ),
          reason,
        ]
      : h(".row.spread", reason, badges),
    profiles && item.quotes.length > 0 && h("ul.stack", item.quotes.map(quote)),
    profiles && Object.keys(item.fields).length > 0 && values(item.fields),
    by &&
      h(
        "p.hint",
        `${open ? "Changed" : "Done"} by ${by}, ${when(item.changed_at)}`,
        item.note && `: ${item.note}`,
      ),
    may("operator") && [open && item.kind !== "escalation" && offers(item), h(".row", tools)],
  );
}

export async function followUpsPage({ signal, given }) {
  const { profiles } = await capabilities();
  const { status = "open", kind, profile, tenant, before } = given;
  const filters = { status, kind, profile, tenant };
  const notes = {};
  const [list, footer] = [cardList((item) => followUpCard(item, notes, profiles)), h("div")];
  const nothing = () =>
    empty(
      "flag",
      status === "open" && !(kind || profile || tenant) ? "Nothing needs a person" : "No follow-ups match",
      "Hand-overs, corrections, escalations, unanswered questions and bad numbers are listed here.",
    );
  const draw = ({ follow_ups: items, next }) => {
    list.show(items);
    fill(footer, !items.length && h(".card", nothing()), pager("follow-ups", given, next));
  };
  await watch(signal, 5, () => get("/follow-ups", { ...filters, before }), draw);
  signal.addEventListener("abort", () => speaker.pause());
  const onchange = ({ target }) =>
    (location.hash = link("follow-ups", { ...filters, [target.name]: target.value.trim() }));
  const choice = (name, all, options) =>
    select({ name, "aria-label": title(name) }, [["", all], ...options], given[name]);
  return [
    heading(
      "Follow-ups",
      "Calls that need a person.",
      tabs(
        "Status",
        ["open", "done", "all"].map((name) => [
          title(name),
          link("follow-ups", { ...filters, status: name }),
          name === status,
        ]),
      ),
      h("a.button", { href: `/follow-ups.csv${query(filters)}` }, icon("download"), "Export"),
    ),
    h(
      ".row.filters",
      { onchange },
      choice(
        "kind",
        "Any kind",
        Object.entries(KINDS).map(([name, [label]]) => [name, label]),
      ),
      choice(
        "profile",
        "All profiles",
        profiles.map(({ name }) => [name, name]),
      ),
      !me.tenant &&
        h("input", { name: "tenant", value: tenant, "aria-label": "Shop", placeholder: "Any shop" }),
    ),
    list.node,
    footer,
  ];
}
