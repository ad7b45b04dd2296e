// One line of a conversation, drawn the same way in a trial, a stored call and an eval.
import { badge, h, icon } from "./dom.js";
import { clock, gap, language, shown, title, toneOf, toolStatus } from "./words.js";

const STAGES = ["endpoint", "recognition", "model", "voice", "playout"];
const quoted = (event) => (event.text ? `“${event.text}”` : "A sound");
const NOTES = {
  backchannel: (event) => `${quoted(event)} was a backchannel, so the agent went on`,
  aside: (event) => `${quoted(event)} was too little to stop the agent`,
  echo: () => "The agent’s own echo was ignored",
  interruption: () => "The caller interrupted",
  false_stop: () => "It was not an interruption, so the agent resumed",
  failover: (event) => `${event.provider} failed at ${event.job}; ${event.to} took over`,
  model_failed: (event) => `The language model failed: ${event.detail}`,
  language: (event) => `The call switched to ${language(event.lang)}`,
  transfer: (event) => (event.ok ? "The call was transferred" : "The transfer failed"),
  recording_stopped: () => "The caller refused to be recorded",
  hold: () => "On hold",
  hold_ended: () => "Off hold",
  knowledge: (event) => event.sources.length > 0 && `Looked up: ${event.sources.join(", ")}`,
};

/** Null for events that are not worth a line. */
export function noteLine(event) {
  const text = NOTES[event.kind]?.(event);
  return text ? h("li.note", text) : null;
}

/** `seek(ms)` makes the turn's time a button. */
export function turnLine(turn, { persona = "Agent", caller = "Caller", seek } = {}) {
  if (turn.role === "tool") return toolLine(turn);
  const time = Number.isFinite(turn.start_ms) && clock(turn.start_ms / 1000);
  const play = { type: "button", "aria-label": `Play from ${time}`, onclick: () => seek(turn.start_ms) };
  return h(
    `li.turn.${turn.role}`,
    h(
      ".who",
      h("strong", turn.role === "agent" ? persona : caller),
      time && (seek ? h("button.time", play, time) : h("span", time)),
      Number.isFinite(turn.gap_ms) && h("span.gap", { title: "Reply gap" }, icon("bolt"), gap(turn.gap_ms)),
      turn.interrupted && badge("Interrupted", "warn"),
    ),
    h("p.bubble", { lang: turn.lang, dir: "auto" }, turn.text || "(silence)"),
  );
}

function toolLine({ tool_name: name, tool_arguments: given, tool_result: result }) {
  const values = Object.entries(given ?? {}).map(([key, value]) => `${key}: ${shown(value)}`);
  return h(
    "li.tool",
    h("code", name),
    values.length > 0 && h("span.hint", values.join(" · ")),
    result?.status && badge(toolStatus(result.status), toneOf(result.status)),
    result?.guardrail && badge(title(result.guardrail), "warn"),
  );
}

/** Each reply's gap as a bar, split by stage and drawn to one scale. */
export function waterfall(turns) {
  const replies = turns.filter((turn) => turn.timing);
  if (!replies.length) return null;
  const longest = Math.max(...replies.map((turn) => turn.gap_ms), 1);
  const stages = (turn) => STAGES.filter((stage) => turn.timing[stage] > 0);
  const reply = (turn) =>
    h(
      "li",
      h(".label", h("span", { lang: turn.lang }, turn.text), h("strong", gap(turn.gap_ms))),
      h(
        ".bar",
        stages(turn).map((stage) =>
          h(`i.${stage}`, { style: { width: `${(100 * turn.timing[stage]) / longest}%` } }),
        ),
      ),
      h(
        ".hint",
        stages(turn).map((stage) => h(`span.key.${stage}`, `${title(stage)} ${turn.timing[stage]}`)),
      ),
    );
  return h("ol.waterfall", replies.map(reply));
}
