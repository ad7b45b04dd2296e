// The cards around a call's transcript.
import { badge, h } from "../talk/dom.js";
import { language, shown, title, toneOf, toolStatus } from "../talk/words.js";
import { kindOf, reasonOf } from "./calls.js";
import { deliveryName, retryButton } from "./deliveries.js";
import { exactly, phone } from "./format.js";
import { card, facts, link, state, values } from "./widgets.js";

const QUALITY = {
  codec: ["Codec"],
  srtp: ["Encrypted"],
  loss_percent: ["Loss", "%"],
  jitter_ms: ["Jitter", " ms"],
  buffer_ms: ["Jitter buffer", " ms"],
  remote_jitter_ms: ["Remote jitter", " ms"],
};

export function aboutCard(call, profile) {
  const order = Object.fromEntries(
    (profile?.payload ?? []).filter(({ name }) => name in call.payload).map(({ name }) => [name, null]),
  );
  const payload = Object.entries({ ...order, ...call.payload }).map(([name, value]) => [
    title(name),
    shown(value),
  ]);
  const to = (path, text) => h("a", { href: path }, text);
  return card(
    "Details",
    facts([
      ...payload,
      ["Language", language(call.lang)],
      ["Kind", kindOf(call)],
      ["Number", call.trial && phone(call.phone)],
      ["Shop", call.tenant && to(link("calls", { tenant: call.tenant }), call.tenant)],
      ["Reference", call.reference],
      ["Profile version", call.profile_version && h("code", call.profile_version)],
      ["Due", call.status === "dry_run" && exactly(call.due_at)],
      ["Reason", !["done", "queued"].includes(call.status) && reasonOf(call)],
      ["Call back", call.callback_at && exactly(call.callback_at)],
      ["Asked for in", call.parent_id && to(link(`calls/${call.parent_id}`), "an earlier call")],
      ["Part of", call.campaign_id && to(link(`campaigns/${call.campaign_id}`), "a campaign")],
    ]),
  );
}

export const fieldsCard = ({ fields }) => Object.keys(fields).length > 0 && card("Collected", values(fields));

export function analysisCard({ analysis }) {
  if (!analysis) return null;
  const { summary, goal_met: met, fields = {} } = analysis;
  const verdict = typeof met === "boolean" && badge(met ? "Goal met" : "Goal not met", met ? "good" : "warn");
  return card("Analysis", h(".stack", h("p", summary), verdict && h("p", verdict), values(fields)));
}

export function remarksCard({ remarks }) {
  const item = ({ words, why, step }) =>
    h("li", h("q", { dir: "auto" }, words), h("p.hint", title(why), step && ` · at step ${step}`));
  return remarks.length > 0 && card("Remarks", h("ul.items", remarks.map(item)));
}

export function gatewayCard(entries) {
  const said = ([name, value]) => {
    if (typeof value === "boolean") return `${value ? "" : "not "}${name.replace("wrote", "written")}`;
    return ["id", "of"].includes(name) && /^[\da-f-]{36}$/.test(value) ? "" : shown(value ?? "");
  };
  const step = ({ step, ...detail }) => {
    const parts = Object.entries(detail).map(said).filter(Boolean);
    return h("li", title(step), h("span.hint", parts.join(" · ") || (step === "audit" ? "logged" : "none")));
  };
  const entry = ({ tool, status, timeline }, at) =>
    h(
      "li",
      h(
        "details",
        { open: at === entries.length - 1 },
        h("summary.row", h("span.path.grow", tool || "no action"), badge(toolStatus(status), toneOf(status))),
        h("ol.timeline", timeline.map(step)),
      ),
    );
  return entries.length > 0 && card("Gateway", h("ul.items", entries.map(entry)));
}

export function qualityCard({ route, report }) {
  const line = ([name, value]) => {
    const [label, unit = ""] = QUALITY[name] ?? [title(name)];
    if (typeof value === "boolean") return [label, value ? "Yes" : "No"];
    return [label, typeof value !== "object" && value + unit];
  };
  const measured = Object.entries(report.quality ?? {});
  const known = Object.keys(QUALITY);
  const rank = ([name]) => (known.includes(name) ? known.indexOf(name) : known.length);
  return (
    measured.length > 0 &&
    card("Line quality", facts([["Route", route], ...measured.sort((a, b) => rank(a) - rank(b)).map(line)]))
  );
}

export function deliveriesCard(deliveries) {
  const item = (delivery) => {
    const troubled = delivery.error && delivery.status !== "delivered";
    return h(
      "li",
      h(".row.spread", deliveryName(delivery), state(delivery.status)),
      troubled && h(".row.spread", h("p.hint", delivery.error), retryButton(delivery)),
    );
  };
  return deliveries.length > 0 && card("Deliveries", h("ul.items", deliveries.map(item)));
}

export function traceCard({ report: { trace } }) {
  const message = ({ at_ms, direction, peer, text }) => {
    const sent = direction === "out";
    const summary = [
      badge(sent ? "Out" : "In", sent ? "good.method" : "info.method"),
      h("span.path.grow", text.split("\n")[0]),
    ];
    return h(
      "li",
      h(
        "details",
        h("summary.row", summary, h("span.hint.end", `${(at_ms / 1000).toFixed(2)} s`)),
        h("p.hint", `${sent ? "To" : "From"} ${peer}`),
        h("pre", text),
      ),
    );
  };
  return trace?.length > 0 && card("SIP trace", h("ol.items", trace.map(message)));
}
