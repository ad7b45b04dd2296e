import { Conversation } from "./conversation.js";
import { fill, h, select } from "./dom.js";
import { clock, language } from "./words.js";

const DEMONSTRATION =
  "A demonstration with sample data. Whatever the agent offers, nothing is changed and nobody will ring you.";

const { profile, max_call_s, recorded, stun_servers } = await (await fetch("/public/capabilities")).json();
const { languages } = profile;
const spoken = languages.find((each) => !each.voice_problem) ?? languages[0];
const chooser = select(
  {
    "aria-label": "Language",
    hidden: languages.length < 2,
    onchange: () => talk.offer(languages[chooser.selectedIndex]),
  },
  languages.map(({ code }) => [code, language(code)]),
  spoken.code,
);
const talk = new Conversation({
  path: "/public/socket",
  stunServers: stun_servers,
  visitor: { limitS: max_call_s },
  request: () => ({ lang: chooser.value }),
  watch: ({ type }) => (chooser.disabled = type !== "closed"),
});
talk.offer(spoken);

const kept = recorded ? "It is recorded, and its transcript is kept." : "Its transcript is kept.";
fill(
  document.querySelector("main"),
  h("header.row.spread", h("div", h("h1", "Talk to the agent"), h("p.hint", DEMONSTRATION)), chooser),
  talk.node,
  h("p.hint", `This is an automated agent. A call lasts ${clock(max_call_s)} at most. ${kept}`),
);
