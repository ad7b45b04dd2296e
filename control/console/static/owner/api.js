// Requests to the server, and keeping a page up to date.
import { h } from "../talk/dom.js";
import { sentence } from "../talk/words.js";

export function query(values) {
  const given = Object.entries(values).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  const text = new URLSearchParams(given.filter(([, value]) => value)).toString();
  return text && `?${text}`;
}

export async function request(method, path, body) {
  const json = body && !(body instanceof Blob);
  const options = { method, cache: "no-store", body: json ? JSON.stringify(body) : body };
  const response = await fetch(
    path,
    json ? { ...options, headers: { "Content-Type": "application/json" } } : options,
  ).catch(() => {
    throw new Error("the server cannot be reached");
  });
  if (response.status === 401) location.reload();
  const answer = await response.json().catch(() => null);
  if (!response.ok)
    throw Object.assign(new Error(answer?.detail ?? `the server answered ${response.status}`), { answer });
  return answer;
}

export const get = (path, values = {}) => request("GET", path + query(values));
export const post = (path, body) => request("POST", path, body);

const ROLES = ["viewer", "operator", "owner"];
/** Who is signed in: `name`, `role` and `tenant`. The server enforces them; pages only leave out what it would refuse. */
export const me = {};
export const identify = async () => me.role || Object.assign(me, await get("/console/session"));
export const may = (role) => ROLES.indexOf(me.role) >= ROLES.indexOf(role);

let offered;
export const capabilities = async () => (offered ??= await get("/calls/capabilities"));

/** The one asked for, else the last one tried, else one that is made for showing. */
export const likelyProfile = (profiles, wanted = localStorage.getItem("profile")) =>
  profiles.find(({ name }) => name === wanted) ?? profiles.find((profile) => profile.has_demo) ?? profiles[0];

export function toast(text, tone = "good") {
  const node = h(`p.notice.${tone}`, sentence(text));
  document.querySelector("#toasts").append(node);
  setTimeout(() => node.remove(), tone === "good" ? 4000 : 9000);
}

/** Something changed because of a click, so every watcher looks again at once. */
export const changed = () => dispatchEvent(new Event("changed"));

/**
 * Draws what `load` gives, then again whenever it differs. Hidden tabs do not ask.
 * The first failure is thrown. Later ones leave the page as it is, and go to `failed`.
 */
export async function watch(signal, seconds, load, draw, failed = () => {}) {
  let last;
  let asked = 0;
  let busy = false;
  const look = async () => {
    const number = ++asked;
    busy = true;
    const data = await load().finally(() => (busy = false));
    const text = JSON.stringify(data);
    if (signal.aborted || number !== asked || text === last) return;
    last = text;
    const focus = document.activeElement;
    draw(data);
    if (!focus.isConnected)
      [...document.querySelectorAll("main :is(a, button, input)")]
        .find((node) => (focus.id ? node.id === focus.id : node.isEqualNode(focus)))
        ?.focus();
  };
  const again = () =>
    look().catch((error) => {
      last = null;
      failed(error);
    });
  await look();
  if (signal.aborted) return;
  const timer = setInterval(() => document.hidden || busy || again(), seconds * 1000);
  addEventListener("changed", again, { signal });
  document.addEventListener("visibilitychange", () => document.hidden || again(), { signal });
  signal.addEventListener("abort", () => clearInterval(timer));
}
