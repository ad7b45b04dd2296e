import { Conversation } from "../talk/conversation.js";
import { empty, field, fill, h, select } from "../talk/dom.js";
import { waterfall } from "../talk/transcript.js";
import { language, sentence, shown, title } from "../talk/words.js";
import { capabilities, likelyProfile } from "./api.js";
import { card, heading, link, values } from "./widgets.js";

const edits = new Map();

/** An input of sample data, whose edits outlast a change of language or of page. */
function kept(profile, attributes) {
  const key = `${profile.name} ${attributes.name}`;
  const oninput = ({ target }) => edits.set(key, target.value);
  return h("input", { ...attributes, value: edits.get(key) ?? attributes.value, oninput });
}

/** What the call has gathered so far. It is fed the socket's messages. */
function findings() {
  const node = h(".stack", { hidden: true });
  let fields, turns, callId;
  const watch = (message) => {
    if (message.type === "starting") [fields, turns, callId] = [{}, [], null];
    else if (message.type === "started") callId = message.call_id;
    else if (message.type === "turn") turns.push(message);
    else if (message.kind === "field") fields[message.name] = message.value;
    else if (message.type !== "closed") return;
    const gaps = waterfall(turns.slice(-12));
    fill(
      node,
      Object.keys(fields).length > 0 && card("Collected", values(fields)),
      gaps && card("Reply gaps", gaps),
      callId &&
        message.type === "closed" &&
        h("a.button", { href: link(`calls/${callId}`) }, "Open this call’s page"),
    );
    node.hidden = !node.firstChild;
  };
  return { node, watch };
}

export async function tryPage({ signal, given }) {
  const offered = await capabilities();
  const profile = likelyProfile(offered.profiles, given.profile);
  if (!profile) throw new Error("no profile can be used: see the overview, or ask the server’s owner");
  const { languages } = profile;
  const lang =
    languages.find(({ code }) => code === given.lang) ??
    languages.find((each) => !each.voice_problem) ??
    languages[0];
  const go = (values) => (location.hash = link("try", values));
  localStorage.setItem("profile", profile.name);

  const inputs = profile.payload.map(({ name, example }) =>
    kept(profile, { name: `payload.${name}`, value: shown(example ?? "") }),
  );
  const phone = kept(profile, { name: "phone", type: "tel", value: offered.phone });
  const setup = h(
    "fieldset.stack",
    field(
      "Profile",
      select(
        { name: "profile", onchange: ({ target }) => go({ profile: target.value }) },
        offered.profiles.map(({ name }) => [name, name]),
        profile.name,
      ),
      profile.description,
    ),
    field(
      "Language",
      select(
        { name: "lang", onchange: ({ target }) => go({ profile: profile.name, lang: target.value }) },
        languages.map(({ code }) => [code, language(code)]),
        lang.code,
      ),
    ),
    lang.voice_problem && h("p.notice.warn", h("strong", "Text only. "), sentence(lang.voice_problem)),
  );
  const sample = h(
    "details",
    { open: true },
    h("summary", h("strong", "Sample data")),
    h(
      "fieldset.stack.sample",
      profile.payload.map(({ name }, at) => field(title(name), inputs[at])),
      field("Caller’s number", phone),
    ),
  );
  const found = findings();
  const talk = new Conversation({
    path: offered.socket,
    stunServers: offered.stun_servers,
    request: () => ({
      profile: profile.name,
      lang: lang.code,
      phone: phone.value,
      payload: Object.fromEntries(profile.payload.map(({ name }, at) => [name, inputs[at].value])),
    }),
    watch: (message) => {
      setup.disabled = sample.lastChild.disabled = message.type !== "closed";
      if (message.type === "started" || message.type === "error") sample.open = message.type === "error";
      found.watch(message);
    },
  });
  talk.offer(lang);
  signal.addEventListener("abort", () => talk.close());
  return [
    heading("Try it", "The same pipeline as a phone call. Nothing real changes."),
    h(
      ".with-aside",
      profile.problem
        ? h(".card", empty("alert", "This profile cannot run here", profile.problem))
        : talk.node,
      h("aside.stack", h(".card.stack", setup, sample), found.node),
    ),
  ];
}
