import { badge, empty, fill, h } from "../talk/dom.js";
import { noteLine, turnLine, waterfall } from "../talk/transcript.js";
import { sentence, title } from "../talk/words.js";
import { capabilities, get } from "./api.js";
import {
  aboutCard,
  analysisCard,
  deliveriesCard,
  fieldsCard,
  gatewayCard,
  qualityCard,
  remarksCard,
  traceCard,
} from "./call-details.js";
import { callsCrumb, nameOf, reasonOf, result, stopButton } from "./calls.js";
import { followUpCard } from "./follow-ups.js";
import { exactly } from "./format.js";
import { player } from "./player.js";
import { readings } from "./readings.js";
import { card, cardList, heading, link, tabs } from "./widgets.js";

const UNFINISHED = ["queued", "active"];

/** Turns in their order, each followed by what happened before the next began. Also the spoken ones, with their lines. */
function transcript({ turns, events }, options) {
  const notes = events
    .filter(noteLine)
    .toSorted((a, b) => (a.at_ms ?? Infinity) - (b.at_ms ?? Infinity) || 0);
  const spoken = [];
  const { under, others } = readings({ turns, events });
  const lines = turns.map((turn) => {
    const line = turnLine(turn, options);
    line.append(...(under.get(turn) ?? []).flat());
    if (turn.start_ms === null) return line;
    spoken.push({ turn, line });
    const cutOff = turn.role === "caller" ? turn.end_ms : turn.start_ms;
    const later = notes.findIndex((note) => (note.at_ms ?? Infinity) > cutOff);
    return [notes.splice(0, later < 0 ? notes.length : later).map(noteLine), line];
  });
  const last = [notes.map(noteLine), others.map((request) => h("li", request))];
  return { node: h("ol.transcript.stored", lines, last), spoken };
}

function transcriptCard(attempt, lines) {
  const { end_reason: reason, detail, turns } = attempt;
  const ending = reason
    ? h("span.hint", `Ended: ${title(reason).toLowerCase()}`)
    : badge("Live", "good.live");
  const silent = reason
    ? empty("phone", "Nothing was said", sentence(detail || title(reason)))
    : empty("phone", "Waiting for the first words", "They appear here as they are heard.");
  return h(
    "section.card",
    h("header.row.spread", h("h2", "Transcript"), ending),
    turns.length ? [lines, detail && h("p.hint", sentence(detail))] : silent,
  );
}

const waitingFor = ({ text, until }) => `${sentence(text)}${until ? ` It is due at ${exactly(until)}.` : ""}`;

function notDialled(call, waiting) {
  const waits = call.status === "queued" || call.status === "active";
  const why = waiting ? waitingFor(waiting) : (reasonOf(call) ?? "It is about to be dialled");
  return h(".card", empty("clock", waits ? "Not dialled yet" : "Never dialled", sentence(why)));
}

export async function callPage({ signal, id, given }) {
  const { profiles } = await capabilities();
  const [top, playerSlot, body] = [h("div"), h("div", { style: { display: "contents" } }), h(".with-aside")];
  const notes = {};
  const followUps = cardList((item) => followUpCard(item, notes));
  followUps.node.className = "stack";
  let recording = null;
  let spoken = [];
  let current = null;

  function follow(ms, playing) {
    const line = spoken.findLast(({ turn }) => turn.start_ms <= ms + 20)?.line ?? null;
    if (line === current) return;
    current?.removeAttribute("aria-current");
    line?.setAttribute("aria-current", "true");
    if (playing) line?.scrollIntoView({ block: "nearest", behavior: "smooth" });
    current = line;
  }

  function draw(call, audit, items, waiting) {
    followUps.show(items);
    const escalated = items.some(({ kind }) => kind === "escalation");
    const profile = profiles.find(({ name }) => name === call.profile);
    const attempt = call.attempts[given.attempt - 1] ?? call.attempts.at(-1);
    const attempts = call.attempts.map((each, at) => [
      `Attempt ${at + 1}`,
      link(`calls/${id}`, { attempt: at + 1 }),
      each === attempt,
    ]);
    const about = `${call.profile} · ${exactly(attempt?.started_at ?? call.created_at)}`;
    fill(
      top,
      callsCrumb(),
      heading(
        [nameOf(call), result({ ...call, follow_up: escalated && "escalation" })],
        about,
        attempts.length > 1 && tabs("Attempts", attempts),
        stopButton(call),
      ),
      attempt && waiting && h("p.notice.info", waitingFor(waiting)),
    );
    if (!attempt)
      return fill(
        body,
        notDialled(call, waiting),
        h("aside.stack", aboutCard(call, profile), deliveriesCard(call.deliveries)),
      );
    if (recording?.name !== attempt.recording) {
      recording = attempt.recording ? { name: attempt.recording, ...player(attempt, follow, signal) } : null;
      fill(playerSlot, recording?.node);
    }
    const persona = profile?.languages.find(({ code }) => code === call.lang)?.persona;
    const lines = transcript(attempt, { persona, seek: recording?.seek });
    const gaps = waterfall(attempt.turns);
    const entries =
      attempt.events.find(({ kind }) => kind === "trial")?.audit ??
      audit.filter((entry) => entry.attempt_id === attempt.id);
    ({ spoken } = lines);
    fill(
      body,
      h(".stack", transcriptCard(attempt, lines.node), traceCard(attempt)),
      h(
        "aside.stack",
        analysisCard(call),
        remarksCard(call),
        gaps && card("Reply gaps", gaps),
        aboutCard(call, profile),
        fieldsCard(call),
        gatewayCard(entries),
        qualityCard(attempt),
        deliveriesCard(call.deliveries),
      ),
    );
  }

  let asked = 0;
  async function update(record) {
    const number = ++asked;
    const [call, { audit }, { follow_ups: items }, queued] = await Promise.all([
      record ?? get(`/calls/${id}`),
      get(`/calls/${id}/audit`),
      get("/follow-ups", { call_id: id, status: "all" }),
      get("/console/queue", { call_id: id }),
    ]);
    if (number === asked && !signal.aborted) draw(call, audit, items, queued.calls[0]?.waiting);
    return call;
  }

  if (UNFINISHED.includes((await update()).status) && !signal.aborted) {
    const live = new EventSource(`/calls/${id}/live`);
    live.onmessage = ({ data }) => {
      const record = JSON.parse(data);
      update(record);
      if (UNFINISHED.includes(record.status)) return;
      live.close();
      setTimeout(() => signal.aborted || update(), 2000); // Its deliveries follow the end.
    };
    signal.addEventListener("abort", () => live.close());
  }
  addEventListener("changed", () => update(), { signal });
  return [top, followUps.node, playerSlot, body];
}
