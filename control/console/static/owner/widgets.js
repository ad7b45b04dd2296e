// The pieces that pages are made of.
import { badge, h, icon } from "../talk/dom.js";
import { shown, title, toneOf } from "../talk/words.js";
import { changed, may, query, toast } from "./api.js";

export const link = (path, values = {}) => `#/${path}${query(values)}`;
export const state = (name) => badge(title(name), toneOf(name));

export const heading = (name, about, ...tools) =>
  h("header.heading", h("div", h("h1", name), about && h("p", about)), h(".row", tools));

export const crumb = (path, text, given) => h("a.crumb", { href: link(path, given) }, icon("back"), text);

export const card = (name, ...children) => h("section.card", h("header.row.spread", h("h2", name)), children);

export const tableCard = (name, ...children) =>
  h("section.card.flush", name && h("header.row", h("h2", name)), children);

/** `pairs` are [label, value]. Those with no value are left out. */
export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs.filter(([, value]) => value || value === 0).map(([name, value]) => [h("dt", name), h("dd", value)]),
  );

export const values = (object) =>
  facts(
    Object.entries(object).map(([name, value]) => [
      title(name),
      typeof value === "number" ? value.toLocaleString() : value !== null && shown(value),
    ]),
  );

export const figures = (...items) =>
  h(
    "dl.card.figures",
    items.map(([name, value, hint]) => h("div", h("dt", name), h("dd.value", value), h("dd.hint", hint))),
  );

/** `options` are [label, href, chosen]. */
export const tabs = (label, options) =>
  h(
    "nav.tabs",
    { "aria-label": label },
    options.map(([text, href, chosen]) => h("a", { href, "aria-current": chosen && "true" }, text)),
  );

/** `columns` are [heading, cell(row), classes]. A click on a row follows the link in its first cell. */
export function table(columns, rows) {
  const line = (row) => {
    const node = h(
      "tr",
      columns.map(([, cell, classes = ""]) => h(`td${classes}`, cell(row))),
    );
    const first = node.cells[0].querySelector("a");
    if (first) {
      node.classList.add("linked");
      node.onclick = ({ target }) =>
        void (target.closest("a, button") || String(getSelection()) || first.click());
    }
    return node;
  };
  const head = ([name, , classes = ""]) =>
    h(`th${classes}`, { scope: "col" }, name || h("span.unseen", "Actions"));
  return h(".scroller", h("table", h("thead", h("tr", columns.map(head))), h("tbody", rows.map(line))));
}

/** `question` is text, or a node with more in it. */
export function confirmed(question, verb) {
  const cancel = h("button", { type: "button", autofocus: true, onclick: () => dialog.close() }, "Go back");
  const form = h(
    "form.stack",
    { method: "dialog" },
    typeof question === "string" ? h("p", question) : question,
    h(".row", cancel, h("button.primary", { value: "yes" }, verb)),
  );
  const dialog = document.body.appendChild(h("dialog.card", { "aria-label": verb }, form));
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

/** A button that runs `work` once at a time, and says how it went. With `ask`, it asks first. A viewer gets none. */
export function action(label, work, { done, ask, kind = "" }) {
  if (!may("operator")) return null;
  const onclick = async () => {
    if (ask && !(await confirmed(ask, label))) return;
    button.disabled = true;
    try {
      await work();
      if (done) toast(done);
    } catch (error) {
      toast(error.message, "bad");
    }
    button.disabled = false;
    changed();
  };
  const button = h(`button${kind}`, { type: "button", onclick }, label);
  return button;
}

/** Cards of items with an `id`. Those that have not changed stay in place, so typing in one is not disturbed. */
export function cardList(render) {
  const node = h(".columns.cards");
  let drawn = new Map();
  const show = (items) => {
    const next = new Map(items.map((item) => [JSON.stringify(item), item]));
    for (const [key, item] of next) next.set(key, drawn.get(key) ?? render(item));
    for (const [key, child] of drawn) if (!next.has(key)) child.remove();
    [...next.values()].forEach((child, at) => {
      if (node.children[at] !== child) node.insertBefore(child, node.children[at] ?? null);
    });
    drawn = next;
    node.hidden = !items.length;
  };
  return { node, show };
}

/** `notes` keeps what has been typed, by id, in case its card is drawn again. */
export const noteBox = (id, notes, saved) =>
  h("input.grow", {
    id: `note-${id}`,
    "aria-label": "Note",
    placeholder: "Note (optional)",
    maxlength: 2000,
    value: notes[id] ?? saved,
    oninput: ({ target }) => (notes[id] = target.value),
  });

/** Links to the next page of a list, and back to its first. */
export function pager(path, given, next, { key = "before", labels = ["Newest", "Older"] } = {}) {
  if (!next && !given[key]) return null;
  const button = (text, place) => h("a.button", { href: link(path, { ...given, [key]: place }) }, text);
  return h(
    "footer.row.spread",
    given[key] ? button(labels[0], null) : h("span"),
    next && button(labels[1], next),
  );
}
