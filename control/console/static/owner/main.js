// The frame: navigation, banners, and which page an address shows.
import { badge, empty, fill, h, icon, iconButton } from "../talk/dom.js";
import { sentence } from "../talk/words.js";
import { get, identify, may, me, request, toast, watch } from "./api.js";
import { approvalsPage } from "./approvals.js";
import { callPage } from "./call.js";
import { callsPage } from "./calls.js";
import { campaignPage, campaignsPage } from "./campaigns.js";
import { deliveriesPage } from "./deliveries.js";
import { evalPage, evalsPage } from "./evals.js";
import { followUpsPage } from "./follow-ups.js";
import { compact, plural } from "./format.js";
import { overviewPage } from "./overview.js";
import { queuePage } from "./queue.js";
import { referencePage } from "./reference.js";
import { tryPage } from "./try.js";

const PAGES = [
  { path: "", name: "Overview", icon: "overview", list: overviewPage },
  { path: "try", name: "Try it", icon: "microphone", list: tryPage, shown: () => may("operator") },
  {
    path: "calls",
    name: "Calls",
    icon: "phone",
    list: callsPage,
    one: callPage,
    counts: ["active", "good.live"],
    parted: true,
  },
  { path: "queue", name: "Queue", icon: "clock", list: queuePage, counts: ["queued", "plain"] },
  { path: "campaigns", name: "Campaigns", icon: "sheet", list: campaignsPage, one: campaignPage },
  {
    path: "follow-ups",
    name: "Follow-ups",
    icon: "flag",
    list: followUpsPage,
    counts: ["follow_ups", "warn"],
    parted: true,
  },
  {
    path: "approvals",
    name: "Approvals",
    icon: "shield",
    list: approvalsPage,
    counts: ["approvals", "warn"],
  },
  {
    path: "deliveries",
    name: "Deliveries",
    icon: "send",
    list: deliveriesPage,
    counts: ["deliveries", "bad"],
  },
  {
    path: "evals",
    name: "Evals",
    icon: "flask",
    list: evalsPage,
    one: evalPage,
    parted: true,
    shown: () => !me.tenant,
  },
  { path: "api", name: "API", icon: "code", list: referencePage, shown: () => !me.tenant },
];
const root = document.documentElement;
const main = document.querySelector("main");
const banners = document.querySelector("#banners");
const signedIn = document.querySelector(".signed-in");
let leaving;
let shownPath;

async function show() {
  leaving?.abort();
  const { signal } = (leaving = new AbortController());
  const [path, search] = location.hash.replace(/^#\/?/, "").split(/\?(.*)/);
  const [first, id] = path.split("/");
  const page = PAGES.find((each) => each.path === first);
  const draw = /^[\w-]+$/.test(id ?? "") ? page?.one : page?.list;
  for (const each of PAGES) each.link.ariaCurrent = each === page ? "page" : null;
  document.title = `${page?.name ?? "Not found"} · Haanji`;
  let content;
  try {
    await identify();
    for (const each of PAGES) each.link.hidden = each.shown?.() === false;
    fill(signedIn, me.name !== "owner" && [me.name, me.role, me.tenant].filter(Boolean).join(" · "));
    if (!draw) throw new Error("there is no such page");
    content = await draw({ signal, id, given: Object.fromEntries(new URLSearchParams(search)) });
  } catch (error) {
    content = h(
      ".card",
      empty(
        "alert",
        "This page could not be shown",
        sentence(error.message),
        h("button", { onclick: show }, "Try again"),
      ),
    );
  }
  if (signal.aborted) return;
  const { name, textContent } = document.activeElement;
  fill(main, h(".stack", content));
  if (path === shownPath) {
    // A filter changed: the keyboard stays on it.
    const same = (node) => (name ? node.name === name : node.textContent === textContent);
    ([...main.querySelectorAll("a, input, select")].find(same) ?? main).focus({ preventScroll: true });
  } else if (shownPath !== undefined) {
    main.focus();
    scrollTo(0, 0);
  }
  page?.link.scrollIntoView({ block: "nearest", inline: "center", container: "nearest" });
  shownPath = path;
}

function showStatus(status) {
  for (const { counts: [name, tone] = [], counter } of PAGES) {
    const more = status[name] === status.most_counted ? "+" : "";
    fill(counter, status[name] > 0 && badge(compact(status[name]) + more, tone));
  }
  const rung = status.test_numbers ? "Only your test numbers are rung." : "No customer is rung.";
  const dryRun = h(
    "p.notice.warn",
    h("strong", "Dry run. "),
    rung,
    !me.tenant && [" To go live, set ", h("code", 'dialer.mode = "live"'), " and restart."],
  );
  const urgent = h(
    "p.notice.bad",
    h("a", { href: "#/follow-ups?kind=escalation" }, `${plural(status.escalations, "escalation")} open`),
  );
  fill(banners, status.escalations > 0 && urgent, status.mode === "dry_run" && dryRun);
}

function showOutage(error) {
  fill(
    banners,
    h("p.notice.bad", { role: "alert" }, h("strong", "Not up to date. "), sentence(error.message)),
  );
}

function switchTheme() {
  const dark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("theme", (root.dataset.theme = dark ? "light" : "dark"));
}

const signOut = () =>
  request("DELETE", "/console/session").then(
    () => location.reload(),
    (error) => toast(`you are still signed in: ${error.message}`, "bad"),
  );

root.dataset.theme = localStorage.getItem("theme") ?? "";
for (const page of PAGES) {
  page.counter = h("span.count");
  page.link = h(
    page.parted ? "a.parted" : "a",
    { href: `#/${page.path}`, hidden: Boolean(page.shown) },
    icon(page.icon),
    page.name,
    page.counter,
  );
}
fill(
  document.querySelector("nav"),
  PAGES.map((page) => page.link),
);
fill(
  document.querySelector(".side-tools"),
  h("button.quiet", { onclick: signOut }, icon("leave"), "Sign out"),
  iconButton("theme", "Switch between light and dark", switchTheme, ".quiet"),
);
document.querySelector(".skip").onclick = () => main.focus();
addEventListener("hashchange", show);
addEventListener("keydown", (event) => {
  const search = main.querySelector("[type=search]");
  if (event.key !== "/" || !search || event.target.matches("input, select")) return;
  event.preventDefault();
  search.focus();
});

const loadStatus = () => identify().then(() => get("/console/status"));
const followStatus = () =>
  watch(new AbortController().signal, 3, loadStatus, showStatus, showOutage).catch((error) => {
    showOutage(error);
    setTimeout(followStatus, 3000);
  });
followStatus();
show();
