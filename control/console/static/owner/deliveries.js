import { badge, empty, fill, h } from "../talk/dom.js";
import { title } from "../talk/words.js";
import { capabilities, get, post, watch } from "./api.js";
import { about, phone, plural, when } from "./format.js";
import { action, heading, link, pager, table, tableCard } from "./widgets.js";

const PAGE = 100;
const NAMES = {
  hooks: "After-call update",
  upload_recording: "Recording upload",
  erase_recording: "Recording erasure",
};

export const deliveryName = ({ kind }) => NAMES[kind] ?? title(kind);
export const retryButton = ({ id }) =>
  action("Retry", () => post(`/deliveries/${id}/retry`), { done: "trying again" });

function customer({ call, call_id: id }, profiles) {
  if (!call) return "An erased call";
  const what = [about(call, profiles) || call.reference, call.tenant].filter(Boolean).join(" · ");
  return [h("a", { href: link(`calls/${id}`) }, phone(call.phone)), h("span.hint", what)];
}

function name(delivery) {
  const { event, operator_action: applied } = delivery.data;
  const outcome = delivery.call?.outcome ?? "no outcome";
  const ended = ["hooks", "result_webhook"].includes(delivery.kind) && `call finished, ${outcome}`;
  const what = event?.replace(".", " ") ?? (applied ? "operator action" : ended);
  return [deliveryName(delivery), what && `: ${what}`, h("span.hint", delivery.error)];
}

const progress = ({ status, tries }) => [
  status === "failed" ? badge("Gave up", "bad") : badge("Retrying", "warn"),
  h("span.hint", plural(tries, "attempt").replace(" ", "\u00a0")),
];

export async function deliveriesPage({ signal, given }) {
  const { profiles } = await capabilities();
  const body = h(".stack");
  const columns = [
    ["Call", (delivery) => customer(delivery, profiles)],
    ["Delivery", name],
    ["State", progress, ".minor"],
    ["Since", (delivery) => when(delivery.created_at), ".end.minor"],
    ["", retryButton, ".end"],
  ];
  const draw = ({ deliveries }) =>
    fill(
      body,
      heading(
        "Failed deliveries",
        "Shop updates, result webhooks and uploads that did not get through.",
        deliveries.length > 1 &&
          action("Retry all", () => post("/deliveries/retry"), { done: "trying them all again" }),
      ),
      tableCard(
        null,
        deliveries.length
          ? table(columns, deliveries)
          : empty(
              "send",
              "No delivery has failed",
              "If one does, it is retried for a while by itself, and listed here with the cause.",
            ),
        pager("deliveries", given, deliveries[PAGE - 1]?.id),
      ),
    );
  await watch(signal, 5, () => get("/deliveries", given), draw);
  return body;
}
