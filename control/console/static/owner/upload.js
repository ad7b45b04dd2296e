// A new campaign: choose a file, see what it would do, and only then import it.
import { field, fill, h, select } from "../talk/dom.js";
import { language, sentence, shown, title } from "../talk/words.js";
import { capabilities, likelyProfile, post, query } from "./api.js";
import { count, phone, plural } from "./format.js";
import { action, crumb, figures, heading, link, table, tableCard } from "./widgets.js";

const MOST_PROBLEMS = 50;

export function problemsCard({ problems, refused }) {
  const columns = [
    ["Row", ({ row }) => row],
    ["Why", ({ problem }) => sentence(problem)],
  ];
  const name = refused > MOST_PROBLEMS ? `The first ${MOST_PROBLEMS} refused rows` : "Refused rows";
  return problems.length > 0 && tableCard(name, table(columns, problems.slice(0, MOST_PROBLEMS)));
}

function preview(summary, start) {
  const { accepted, will_ring: ringing, dry_run: dry, sample, columns } = summary;
  const read = (name) => [
    columns[name] && title(columns[name]) !== title(name)
      ? `${title(name)} (“${columns[name]}”)`
      : title(name),
    (row) => shown(row.payload[name]),
  ];
  const fields = [...new Set(sample.flatMap((row) => Object.keys(row.payload)))];
  const rows = table(
    [
      ["Row", ({ row }) => row],
      ["Phone", (row) => phone(row.phone)],
      ["Language", (row) => language(row.lang)],
      ...fields.map(read),
    ],
    sample,
  );
  const ask = ringing > 0 && `Start ringing ${plural(ringing, "number")}?`;
  return [
    figures(
      ["Will be rung", count(ringing), "outside quiet hours"],
      ["Dry run", count(dry), "recorded, but never rung"],
      ["Repeated", count(summary.repeated), "already imported"],
      ["Refused", count(summary.refused), "see why below"],
    ),
    sample.length > 0 && tableCard("The first rows, as they were read", rows),
    problemsCard(summary),
    accepted > 0 &&
      h(
        ".row",
        action(`Import ${plural(accepted, "call")}`, () => start(false), { ask, kind: ".primary" }),
        accepted > dry && action("Import paused", () => start(true), {}),
      ),
  ];
}

export async function uploadPage() {
  const { profiles } = await capabilities();
  const file = h("input", { type: "file", accept: ".csv,.tsv,.txt,.xlsx" });
  const name = h("input", { maxlength: 255, placeholder: "The file’s name" });
  const tenant = h("input", { maxlength: 255, placeholder: "Optional" });
  const encoding = select({}, [
    ["utf-8-sig", "UTF-8"],
    ["utf-16", "UTF-16"],
    ["cp1252", "Windows Western"],
  ]);
  const chooser = select(
    {},
    profiles.map((each) => [each.name, each.name]),
    likelyProfile(profiles)?.name,
  );
  const [lang, headings, result] = [
    h("select"),
    h(".columns.inputs.sample"),
    h(".stack", { "aria-live": "polite" }),
  ];
  let asked = 0;

  function showProfile() {
    const profile = profiles[chooser.selectedIndex];
    const input = (each) =>
      h("input", { name: each.name, placeholder: each.required ? "Required" : "Optional" });
    fill(
      lang,
      h("option", { value: "" }, "The profile’s default"),
      profile.languages.map(({ code }) => h("option", { value: code }, language(code))),
    );
    fill(
      headings,
      [{ name: "phone", required: true }, ...profile.payload].map((each) =>
        field(title(each.name), input(each)),
      ),
    );
  }

  async function check() {
    const number = ++asked;
    const [chosen] = file.files;
    fill(result, chosen && h("p.hint", "Reading the file…"));
    if (!chosen) return;
    const column = [...headings.querySelectorAll("input")]
      .filter((each) => each.value)
      .map((each) => `${each.name}=${each.value}`);
    const options = {
      profile: chooser.value,
      name: name.value || chosen.name,
      lang: lang.value,
      tenant: tenant.value,
      encoding: encoding.value,
      column,
    };
    const send = (more) => post(`/campaigns${query({ ...options, ...more })}`, chosen);
    const start = async (paused) => {
      const { id } = await send({ paused });
      location.hash = link(id ? `campaigns/${id}` : "campaigns");
    };
    const content = await send({ preview: true }).then(
      (summary) => preview(summary, start),
      (error) => h("p.notice.bad", h("strong", "This file cannot be used. "), sentence(error.message)),
    );
    if (number === asked) fill(result, content);
  }

  chooser.onchange = showProfile;
  showProfile();
  return [
    h(
      "div",
      crumb("campaigns", "Campaigns"),
      heading(
        "New campaign",
        "One row for each call, under a row of headings. Nothing is rung until you import it.",
      ),
    ),
    h(
      "form.card.stack",
      { onchange: check, onsubmit: (event) => event.preventDefault() },
      h(
        ".columns.thirds",
        field("Profile", chooser),
        field("CSV or Excel file", file),
        field("Name", name),
        field("Language, if a row has none", lang),
        field("Shop", tenant),
        field("Text encoding", encoding),
      ),
      h("details", h("summary", "Name the headings yourself"), headings),
    ),
    result,
  ];
}
