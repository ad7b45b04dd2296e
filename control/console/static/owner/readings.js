// How each of the caller's turns was read, and what a model was asked about it.
import { badge, h } from "../talk/dom.js";
import { shown } from "../talk/words.js";

const READERS = { rules: "the rules", encoder: "the local reader", model: "the model" };
const MASKS = ["****", "[secret]"];

const message = ({ role, content, ...rest }) =>
  [`${role}:`, content && shown(content), Object.keys(rest).length > 0 && shown(rest)]
    .filter(Boolean)
    .join(" ");

export const modelRequest = ({ prompt, reply }) =>
  h(
    "details.model",
    h("summary.hint", "The model’s prompt and raw reply"),
    h("p.hint", "Prompt, without what the request before already had"),
    h("pre", Array.isArray(prompt) ? prompt.map(message).join("\n\n") : shown(prompt)),
    h("p.hint", "Reply"),
    h("pre", JSON.stringify(reply, null, 2)),
  );

function reading({ step, meaning, reader, confidence }) {
  const sure = reader === "encoder" && confidence ? `, ${Math.round(100 * confidence)}% sure` : "";
  const how = meaning
    ? `Read as “${meaning}” by ${READERS[reader] ?? reader}${sure}`
    : badge("Missed", "warn");
  return h("p.hint.reading", step && ["Step ", h("code", step), " · "], how);
}

/**
 * What to show under each caller turn, and the model's requests that followed no turn.
 * Readings have no times, so they are matched in order by their words. A turn's requests come before its reading.
 */
export function readings({ turns, events }) {
  const said = turns.filter(({ role }) => role === "caller");
  const under = new Map();
  let [next, requests] = [0, []];
  for (const event of events) {
    if (event.kind === "llm") requests.push(modelRequest(event));
    if (event.kind !== "reading") continue;
    const fits = ({ text }) =>
      MASKS.includes(text) || MASKS.includes(event.text) || event.text.endsWith(text);
    const at = said.findIndex((turn, place) => place >= next && fits(turn));
    if (at < 0) continue;
    under.set(said[at], [reading(event), requests]);
    [next, requests] = [at + 1, []];
  }
  return { under, others: requests };
}
