"use strict";
// Text reaches the document only as text nodes, never as markup.

const SCREENFUL = 50;
const byId = (id) => document.getElementById(id);
const number = (count) => count.toLocaleString("en");
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function onTerms(input, filter) {
  input.hidden = false;
  input.addEventListener("input", () => filter(input.value.toLowerCase().split(/\s+/).filter(Boolean)));
}

// appendPaged shows the first items, and a button for the next.
function appendPaged(body, items, rowOf, from = 0) {
  const to = from + SCREENFUL;
  body.append(...items.slice(from, to).map(rowOf));
  if (to >= items.length) return;
  const button = element("button", "more", `Show more (${number(items.length - to)} left)`);
  const cell = element("td", "", button);
  const row = element("tr", "", cell);
  cell.colSpan = body.rows[0].cells.length;
  button.addEventListener("click", () => {
    row.remove();
    appendPaged(body, items, rowOf, to);
  });
  body.append(row);
}

function filterFindings(terms) {
  const matches = (...parts) => {
    const text = parts.map((part) => part.textContent).join(" ").toLowerCase();
    return terms.every((term) => text.includes(term));
  };
  const sections = [...document.querySelectorAll("#findings article")];
  for (const section of sections) {
    const cards = [...section.querySelectorAll(".finding")];
    for (const card of cards) card.hidden = !matches(section.querySelector("h3"), card);
    section.hidden = cards.length > 0 ? cards.every((card) => card.hidden) : !matches(section);
    const further = section.querySelector(".further");
    if (further) further.open = further.firstElementChild.hidden = terms.length > 0;
  }
  byId("no-finding").hidden = sections.some((section) => !section.hidden);
}

// The short keys and the order within a write are those of page_writes.go.
function showWrites({ words, objects }) {
  const table = byId("objects");
  const lowerWords = words.map((word) => word.toLowerCase());
  const all = objects.map(({ k, p, r, f, n, m, w }) => ({
    kind: words[k], path: p, part: words[r], finding: f, count: n, largest: m, writes: w,
    name: `${words[k]} ${p}`, text: `${words[k]} ${p} ${words[r]} ${f ? "finding" : ""}`.toLowerCase(),
  }));
  let terms = [];

  function writeRow([line, milliseconds, verb, bytes, status, effect]) {
    return element("tr", status >= 300 ? "refused" : "",
      element("td", "figure", line), element("td", "figure", `${(milliseconds / 1000).toFixed(3)} s`), element("td", "", words[verb]),
      element("td", "figure", `${number(bytes)} B`), element("td", "", status || ""), element("td", "", words[effect]));
  }

  function logOf(writes) {
    const heads = [["line", "figure"], ["at", "figure"], ["verb", ""], ["body", "figure"], ["status", ""], ["effect", ""]];
    const head = element("thead", "", element("tr", "", ...heads.map(([text, className]) => element("th", className, text))));
    const body = element("tbody", "");
    appendPaged(body, writes, writeRow);
    const cell = element("td", "opened", element("table", "log", head, body));
    cell.colSpan = table.rows[0].cells.length;
    return element("tr", "", cell);
  }

  function objectRow({ object, writes }) {
    const toggle = element("button", "", element("span", "muted", object.kind), " ", object.path);
    const count = writes.length < object.count ? `${number(writes.length)} of ${number(object.count)}` : number(object.count);
    const row = element("tr", "object",
      element("td", "", toggle, object.finding ? element("span", "pill fail", "finding") : ""), element("td", "muted", object.part),
      element("td", "figure", count), element("td", "figure", `${number(object.largest)} B`));
    toggle.setAttribute("aria-expanded", false);
    toggle.addEventListener("click", () => {
      const opening = toggle.getAttribute("aria-expanded") === "false";
      toggle.setAttribute("aria-expanded", opening);
      if (opening) row.after(logOf(writes));
      else row.nextElementSibling.remove();
    });
    return row;
  }

  // A write is shown if each term is found in it or in its object.
  function matchingWrites(object) {
    const open = terms.filter((term) => !object.text.includes(term));
    return open.length === 0 ? object.writes : object.writes.filter(([line, , verb, , status, effect]) =>
      open.every((term) => lowerWords[verb].includes(term) || lowerWords[effect].includes(term) || +term === status || +term === line));
  }

  function render() {
    const shown = all.map((object) => ({ object, writes: matchingWrites(object) })).filter(({ writes }) => writes.length > 0);
    const body = element("tbody", "");
    appendPaged(body, shown, objectRow);
    table.replaceChildren(table.tHead, body);
    table.hidden = shown.length === 0;
    const writes = shown.reduce((sum, each) => sum + each.writes.length, 0);
    byId("write-count").textContent = `${plural(writes, "write")} to ${plural(shown.length, "object")}`;
  }

  for (const button of table.querySelectorAll("[data-sort]")) {
    button.addEventListener("click", () => {
      const key = button.dataset.sort;
      const direction = button.parentElement.classList.contains("figure") ? -1 : 1;
      all.sort((a, b) => direction * ((a[key] > b[key]) - (a[key] < b[key])));
      table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
      button.parentElement.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
      render();
    });
  }
  onTerms(byId("write-filter"), (typed) => {
    terms = typed;
    render();
  });
  render();
}

if (byId("findings")) onTerms(byId("finding-filter"), filterFindings);
if (byId("writes")) showWrites(JSON.parse(byId("write-data").textContent));
