// The panel in which someone talks or types to an agent. The console and the public page share it.
import { Connection } from "./connection.js";
import { badge, empty, fill, h, icon, iconButton } from "./dom.js";
import { noteLine, turnLine } from "./transcript.js";
import { clock, sentence, title, toneOf } from "./words.js";

const MODES = { webrtc: "Voice over WebRTC", pcm: "Voice over WebSocket" };
const WARNING_S = 30;

const forOwner = (reason, outcome) =>
  h("p.row", `Call ended: ${title(reason).toLowerCase()}`, outcome && badge(title(outcome), toneOf(outcome)));

const forVisitor = (reason) =>
  h(
    "p",
    reason === "time_limit" ? "The call reached its time limit. " : "The call has ended. ",
    "It was a demonstration, so nothing was changed and nobody will ring you.",
  );

export class Conversation {
  #connection = null;
  #caption = null;
  #gap = null;
  #timer = 0;
  #head = h("header");
  #lines = h("ol.transcript", { role: "log", "aria-label": "Transcript" });
  #stage = h(".stage", { tabindex: 0 });
  #choices = h(".row.choices");
  #input = h("input", {
    "aria-label": "Type a reply",
    placeholder: "Type a reply",
    maxlength: 2000,
    autocomplete: "off",
  });
  #composer = h(
    "form.composer",
    { hidden: true, onsubmit: (event) => this.#submit(event) },
    this.#input,
    h("button.primary.square", { "aria-label": "Send" }, icon("up")),
  );
  #warning = h(
    "p.notice.warn",
    { role: "alert", hidden: true },
    "This call is about to reach its time limit.",
  );
  node = h(
    "section.card.conversation",
    this.#head,
    this.#warning,
    this.#stage,
    this.#choices,
    this.#composer,
  );

  /**
   * `request()` gives the fields of `start`. `watch` is shown every message, and `starting` before them.
   * With `visitor`, which is `{ limitS }`, the panel counts down and shows nothing of the engine's workings.
   */
  constructor({ path, stunServers, request, watch, visitor }) {
    Object.assign(this, { path, stunServers, request, watch, visitor });
  }

  /** Show who would answer, and offer to start. */
  offer({ persona, voice_problem: problem }) {
    Object.assign(this, { persona, problem });
    this.#heading("Ready", []);
    const text = problem
      ? "Voice is not set up for this language, but you can type."
      : "Speak as you would on the phone. You can interrupt at any time.";
    fill(this.#stage, empty("microphone", `Talk to ${persona}`, text, this.#starters()));
  }

  close() {
    this.#connection?.close();
  }

  #starters() {
    const { problem } = this;
    return [
      h(
        problem ? "button" : "button.primary",
        { disabled: Boolean(problem), onclick: () => this.#start(true) },
        icon("microphone"),
        "Start a voice call",
      ),
      h(
        problem ? "button.primary" : "button",
        { onclick: () => this.#start(false) },
        icon("chat"),
        "Start a text chat",
      ),
    ];
  }

  #heading(state, buttons) {
    const initial = [...new Intl.Segmenter().segment(this.persona)][0]?.segment;
    fill(
      this.#head,
      h(".avatar", { "aria-hidden": "true" }, initial),
      h(".name", h("h2", this.persona), h("p.hint", state)),
      buttons,
    );
  }

  #hangUpButton() {
    return h("button.danger", { onclick: () => this.#connection.hangUp() }, "Hang up");
  }

  #start(voice) {
    this.#caption = this.#gap = this.ending = null;
    this.watch({ type: "starting" });
    this.#heading("Connecting…", this.#hangUpButton());
    fill(this.#stage, fill(this.#lines));
    this.#connection = new Connection(this.path, (message) => this.#receive(message));
    this.#connection.start(this.request(), voice, this.stunServers);
  }

  #submit(event) {
    event.preventDefault();
    if (this.#input.value.trim()) this.#say(this.#input.value.trim());
    this.#input.value = "";
  }

  #say(text) {
    this.#connection.send({ type: "text", text });
    fill(this.#choices);
    this.#input.focus();
  }

  #receive(message) {
    const stage = this.#stage;
    const atEnd = stage.scrollHeight - stage.scrollTop - stage.clientHeight < 120;
    const handlers = {
      started: this.#started,
      caption: this.#captioned,
      turn: this.#turn,
      event: this.#event,
      closed: this.#closed,
    };
    if (message.type === "ended" || message.type === "error") this.ending ??= message;
    handlers[message.type]?.call(this, message);
    this.watch(message);
    if (atEnd) stage.scrollTop = stage.scrollHeight;
  }

  #started({ mode }) {
    const began = performance.now();
    const elapsed = h("span");
    const { limitS } = this.visitor ?? {};
    const tick = () => {
      const seconds = (performance.now() - began) / 1000;
      fill(elapsed, limitS ? `${clock(limitS - seconds)} left` : clock(seconds));
      this.#warning.hidden = !(limitS - seconds < Math.min(WARNING_S, limitS / 2));
    };
    const mute = iconButton("muted", "Mute the microphone", () => {
      mute.ariaPressed = String(mute.ariaPressed !== "true");
      this.#connection.mute(mute.ariaPressed === "true");
    });
    this.#timer = setInterval(tick, 500);
    tick();
    const kind = mode ? (this.visitor ? "Voice call" : MODES[mode]) : "Text chat";
    this.#heading([kind, " · ", elapsed], [mode && mute, this.#hangUpButton()]);
    this.#composer.hidden = false;
    if (!mode || matchMedia("(pointer: fine)").matches) this.#input.focus();
  }

  #line(turn) {
    const { role, text, lang } = turn;
    return turnLine(this.visitor ? { role, text, lang } : turn, { persona: this.persona, caller: "You" });
  }

  #captioned({ text, gap_ms }) {
    const line = this.#line({ role: "agent", text, gap_ms });
    // Screen readers get a spoken reply once, whole, and not at every word.
    if (this.#caption) Object.assign(line, { ariaLive: "off" });
    this.#put(line);
    [this.#caption, this.#gap] = [line, gap_ms];
  }

  #turn(turn) {
    if (turn.role === "agent") {
      this.#put(this.#line({ ...turn, gap_ms: turn.gap_ms ?? this.#gap }));
      this.#caption = this.#gap = null;
    } else {
      this.#lines.append(this.#line(turn));
      if (turn.role === "caller") fill(this.#choices);
    }
  }

  #put(line) {
    if (this.#caption) this.#caption.replaceWith(line);
    else this.#lines.append(line);
  }

  #event(event) {
    const choice = ({ label }) => h("button", { type: "button", onclick: () => this.#say(label) }, label);
    if (event.kind === "choices") fill(this.#choices, event.choices.map(choice));
    else this.#lines.append(noteLine(event) ?? "");
  }

  #closed() {
    clearInterval(this.#timer);
    const { type, reason, outcome, detail } = this.ending ?? { detail: "the connection closed" };
    const hadFocus = this.node.contains(document.activeElement) || document.activeElement === document.body;
    this.#connection = null;
    this.#composer.hidden = this.#warning.hidden = true;
    fill(this.#choices);
    this.#heading("Call ended", []);
    const starters = this.#starters();
    const summary = type === "ended" && (this.visitor ? forVisitor : forOwner)(reason, outcome);
    const problem = detail && h("p.notice.bad", { role: "alert" }, sentence(detail));
    const farewell = h(".farewell", { tabindex: -1 }, summary, problem, h(".row", starters));
    this.#stage.append(farewell);
    if (hadFocus) farewell.focus({ preventScroll: true });
  }
}
