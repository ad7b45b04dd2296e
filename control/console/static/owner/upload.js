// A new campaign: choose a file, see what it would do, and only then import it.
import { field, fill, h, select } from "../talk/dom.js";
import { language, sentence, shown, title } from "../talk/words.js";
import { capabilities, likelyProfile, me, post, query } from "./api.js";
import { count, phone, plural } from "./format.js";
import { action, card, crumb, facts, figures, heading, link, table, tableCard } from "./widgets.js";

const MOST_PROBLEMS = 50;
const TYPING_MS = 500;
const ADVICE = {
  sheet: "Choose a sheet above.",
  column: "Name the heading above.",
  encoding: "Choose the text encoding above.",
};

export function problemsCard({ problems, refused }) {
  const columns = [
    ["Row", ({ row }) => row],
    ["Why", ({ problem }) => sentence(problem)],
  ];
  const name = refused > MOST_PROBLEMS ? `The first ${MOST_PROBLEMS} refused rows` : "Refused rows";
  return problems.length > 0 && tableCard(name, table(columns, problems.slice(0, MOST_PROBLEMS)));
}

/** The rows that are not refused, and yet will not be rung. */
function leftOutCard(summary) {
  const rows = (numbers, all = numbers.length) =>
    all > 0 &&
    `${all > 1 ? "Rows" : "Row"} ${numbers.slice(0, MOST_PROBLEMS).join(", ")}` +
      (all > MOST_PROBLEMS ? ` and ${count(all - MOST_PROBLEMS)} more` : "");
  const skipped = [...Map.groupBy(summary.skipped_rows, ({ reason }) => reason)].slice(0, MOST_PROBLEMS);
  const lines = [
    ["Repeats", rows(summary.repeated_rows, summary.repeated)],
    ["On the do-not-call list", rows(summary.do_not_call_rows, summary.do_not_call)],
    ...skipped.map(([reason, own]) => [sentence(reason), rows(own.map(({ row }) => row))]),
  ];
  return lines.some(([, text]) => text) && card("Rows that will not be rung", facts(lines));
}

/** A browser cannot read a file that was saved again after it was chosen. */
const isReadable = (file) =>
  file
    .slice(0, 1)
    .arrayBuffer()
    .then(
      () => true,
      () => false,
    );

function preview(summary, start) {
  const { will_ring: ringing, dry_run: dry, sample, columns } = summary;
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
      [
        "Left out",
        count(summary.repeated + summary.do_not_call + summary.skipped),
        `${count(summary.repeated)} repeated, ${count(summary.do_not_call)} do not call, ${count(summary.skipped)} skipped`,
      ],
      ["Refused", count(summary.refused), "see why below"],
    ),
    sample.length > 0 && tableCard("The first rows, as they were read", rows),
    leftOutCard(summary),
    problemsCard(summary),
    ringing + dry > 0 &&
      h(
        ".row",
        action(`Import ${plural(ringing + dry, "call")}`, () => start(false), { ask, kind: ".primary" }),
        ringing > 0 && action("Import paused", () => start(true), {}),
      ),
  ];
}

export async function uploadPage() {
  const { profiles } = await capabilities();
  if (!profiles.length) throw new Error("no profile can be used with this key: ask the server’s owner");
  const file = h("input", {
    type: "file",
    accept: ".csv,.tsv,.txt,.xlsx,.xls,.ods",
    onclick: () => (file.value = ""), // Or choosing the same file again would go unnoticed.
    oncancel: check,
    onchange: () => offerSheets([]),
  });
  const sheet = h("select");
  const sheetField = Object.assign(field("Sheet", sheet), { hidden: true });
  const known = h("datalist", { id: "headings" });
  // The name changes no preview, and drawing one again would take the Import button from under a click.
  const name = h("input", {
    maxlength: 255,
    placeholder: "The file’s name",
    onchange: (event) => event.stopPropagation(),
  });
  const tenant = h("input", {
    maxlength: 255,
    placeholder: "Optional",
    oninput: checkSoon,
    onchange: (event) => event.stopPropagation(),
  });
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
  const naming = h("details", h("summary", "Name the headings yourself"), headings, known);
  let asked = 0;
  let typing;

  /** The old preview goes at the first key press, so nothing is imported with settings that it did not show. */
  function checkSoon() {
    asked++;
    fill(result);
    clearTimeout(typing);
    typing = setTimeout(check, TYPING_MS);
  }

  function offerSheets(names) {
    const option = (each) => h("option", { value: each }, each);
    fill(sheet, names.length > 0 && [h("option", { value: "" }, "Choose one"), names.map(option)]);
    sheetField.hidden = !names.length;
  }

  /** Says what is wrong, and opens the control that mends it. */
  function refusal({ message, answer }) {
    const { option, choices = [] } = answer ?? {};
    if (option === "sheet") offerSheets(choices);
    if (option === "column") naming.open = true;
    if (option === "column")
      fill(
        known,
        choices.map((value) => h("option", { value })),
      );
    const advice = ADVICE[option] ?? "This file cannot be used.";
    return h("p.notice.bad", h("strong", `${advice} `), sentence(message));
  }

  function askAgain() {
    file.value = "";
    fill(result, h("p.notice.warn", "The file has changed since you chose it. Choose it again to see it."));
  }

  function showProfile() {
    const profile = profiles[chooser.selectedIndex];
    const input = (each) =>
      h("input", {
        name: each.name,
        list: known.id,
        placeholder: each.required ? "Required" : "Optional",
        oninput: checkSoon,
        onchange: (event) => event.stopPropagation(),
      });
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
    if (!(await isReadable(chosen))) return askAgain();
    const column = [...headings.querySelectorAll("input")]
      .filter((each) => each.value)
      .map((each) => `${each.name}=${each.value}`);
    const options = {
      profile: chooser.value,
      sheet: sheet.value,
      lang: lang.value,
      tenant: tenant.value,
      encoding: encoding.value,
      column,
    };
    const send = (more) => post(`/campaigns${query({ ...options, ...more })}`, chosen);
    const start = async (paused) => {
      if (!(await isReadable(chosen))) return askAgain();
      const { id } = await send({ paused, name: name.value || chosen.name });
      location.hash = link(id ? `campaigns/${id}` : "campaigns");
    };
    const draw = await send({ preview: true }).then(
      (summary) => () => preview(summary, start),
      (error) => () => refusal(error),
    );
    if (number === asked) fill(result, draw());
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
        sheetField,
        field("Name", name),
        field("Language, if a row has none", lang),
        !me.tenant && field("Shop", tenant),
        field("Text encoding", encoding),
      ),
      naming,
    ),
    result,
  ];
}
