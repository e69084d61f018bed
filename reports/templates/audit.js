// The list of boundaries, and the address, which holds the page's whole state. Text from session files only ever becomes text nodes.
const ROWS = DATA.rows.map((row, rank) => ({ ...row, rank, date: localTime(row.time) }));
const FIRST_ROWS = 15;
const MORE_ROWS = 100;
const SNIPPET_SIDE = 70;
const FARTHEST = 6;
const KEYS = ["search", "show", "boundary"];
const byId = (id) => document.getElementById(id);
const requested = new Set();
let view = {};
let matching = ROWS;
let listed = FIRST_ROWS;
// For each session, what the user said and the files that it touched. Null until they are loaded.
let sessionWords = null;
let wordsAreMissing = false;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const badge = (text, tone = "bad") => element("span", `badge ${tone}`, text);
const number = (value) => Math.round(value).toLocaleString("en");
const counted = (value, noun, plural = `${noun}s`) => `${number(value)} ${value === 1 ? noun : plural}`;
const shortProject = (path) => path.split(/[\\/]/).filter(Boolean).slice(-2).join("/");
const hasLoss = (row) => row.messages_gone + row.messages_partly_gone + row.work_not_named + row.grader_losses > 0;

function localTime(time) {
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) return "";
  return new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

function load(name, onerror) {
  if (requested.has(name)) return;
  requested.add(name);
  const script = Object.assign(document.createElement("script"), { src: `boundaries/${name}.js` });
  script.onerror = () => (requested.delete(name), onerror());
  document.head.append(script);
}

function address(changes = {}) {
  const state = { ...view, ...changes };
  const query = String(new URLSearchParams(KEYS.filter((key) => state[key]).map((key) => [key, state[key]])));
  return query ? `#${query}` : location.pathname;
}

function go(changes, how = "pushState") {
  history[how](null, "", address(changes));
  followAddress();
}

function followAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const before = view;
  view = Object.fromEntries(KEYS.map((key) => [key, given.get(key) ?? ""]));
  if (![...byId("show").options].some((option) => option.value === view.show)) view.show = "";
  if (view.search !== before.search || view.show !== before.show) {
    for (const id of ["search", "show"]) byId(id).value = view[id];
    listed = FIRST_ROWS;
    list();
  }
  drawBoundary();
}

// boundaries/words.js calls this.
function receiveWords(sessions) {
  sessionWords = sessions.map((texts) =>
    texts.flatMap(([line, kind, whole]) => (kind === "files" ? whole.split("\n") : [whole]).map((text) => ({ line, kind, text, lower: text.toLowerCase() }))),
  );
  list();
  drawNeighbours();
}

const searchedWords = () => view.search.toLowerCase().split(/\s+/).filter(Boolean);

// A row matches a word in its own cells, or one from its session as far as the next compaction.
// Nearest are words said since the previous compaction, then earlier ones, then later ones, and last the names of files.
function search(words) {
  const hits = (sessionWords ?? []).map((texts) => words.map((word) => texts.filter(({ lower }) => lower.includes(word))));
  return (row) => {
    const own = [row.date, row.kind, row.host, row.model, shortProject(row.project), row.request, ...row.found.flat()].join(" ").toLowerCase();
    const distance = ({ line, kind }) => (kind === "files" ? 3 : 0) + (line > row.line ? 2 : line < (row.since ?? -Infinity) ? 1 : 0);
    const match = { row, distance: 0, texts: new Set() };
    for (const [at, word] of words.entries()) {
      if (own.includes(word)) continue;
      const found = (hits[row.session]?.[at] ?? []).filter(({ line }) => line < (row.until ?? Infinity));
      const nearest = found.reduce((best, text) => (distance(text) <= distance(best) ? text : best), found[0]);
      if (!nearest && !row.project.toLowerCase().includes(word)) return null;
      match.distance = Math.max(match.distance, nearest ? distance(nearest) : FARTHEST);
      if (nearest) match.texts.add(nearest);
    }
    return match;
  };
}

function list() {
  const words = searchedWords();
  const isWaiting = words.length > 0 && !sessionWords && !wordsAreMissing;
  if (isWaiting) load("words", () => ((wordsAreMissing = true), list()));
  const isShown = { "": () => true, flagged: (row) => row.found.length, lost: hasLoss }[view.show] ?? ((row) => row.kind === view.show);
  const order = ({ row, distance }) => (words.length ? distance + (row.kind === "compaction" ? 0 : FARTHEST + 1) : 0);
  const matches = ROWS.filter(isShown).map(search(words)).filter(Boolean).sort((one, other) => order(one) - order(other));
  matching = matches.map(({ row }) => row);
  document.querySelector("#list tbody").replaceChildren(...matches.slice(0, listed).map((match) => tableRow(match, words)));
  const partial = wordsAreMissing && words.length ? " Your messages were not searched: keep the folder boundaries/ beside this page." : "";
  const outcome = matches.length ? `${number(matches.length)} of ${number(ROWS.length)} match.` : "Nothing matches.";
  byId("matches").textContent = isWaiting ? "Searching…" : words.length || view.show ? outcome + partial : "";
  byId("more").hidden = matches.length <= listed;
  byId("more").textContent = `Show more (${number(matches.length - listed)} left)`;
}

function marked(text, words) {
  if (!words.length) return [text];
  const pattern = new RegExp(`(${words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})`, "i");
  return text.split(pattern).map((part, at) => (at % 2 ? element("mark", "", part) : part));
}

function snippet({ text, lower }, words) {
  const start = Math.max(0, Math.min(...words.map((word) => lower.indexOf(word)).filter((at) => at >= 0)) - SNIPPET_SIDE);
  const end = start + 2 * SNIPPET_SIDE + 20;
  return element("small", "snippet", start ? "…" : "", ...marked(text.slice(start, end), words), end < text.length ? "…" : "");
}

function tableRow({ row, texts }, words) {
  const link = element("a", "request", ...marked(row.request || "(no request in this file)", words));
  link.href = address({ boundary: row.id });
  const wait = row.seconds === null ? "" : `, ${number(row.seconds)} s`;
  const project = Object.assign(element("span", "", ...marked(shortProject(row.project) || "–", words)), { title: row.project });
  const cells = [
    [row.date || "–", element("small", "", row.kind + wait)],
    [project, element("small", "", row.host)],
    [link, ...[...texts].map((text) => snippet(text, words))],
    foundIn(row),
  ];
  const made = element("tr", "", ...cells.map((cell) => element("td", "", ...cell)));
  made.onclick = (event) => event.target.closest("a") || String(getSelection()) || link.click();
  return made;
}

function foundIn(row) {
  const parts = row.found.map(([kind, quote]) => element("div", "found", badge(kind), " ", element("q", "", quote)));
  if (row.messages_gone) parts.push(badge(`${counted(row.messages_gone, "message")} gone`, "warn"));
  if (row.messages_partly_gone) parts.push(badge(`${counted(row.messages_partly_gone, "message")} partly gone`, "warn"));
  if (row.work_not_named) parts.push(badge(`${counted(row.work_not_named, "piece")} of work not named`, "warn"));
  if (row.grader_losses) parts.push(badge(`grader: ${number(row.grader_losses)} dropped`, "warn"));
  const nothing = row.kind === "compaction" && !row.readable ? "summary cannot be read" : "nothing";
  return parts.length ? parts : [element("span", "muted", nothing)];
}

function start() {
  for (const id of ["show", "search"]) byId(id).addEventListener("input", () => go({ [id]: byId(id).value }, "replaceState"));
  byId("more").onclick = () => ((listed += MORE_ROWS), list());
  byId("to-list").onclick = () => (byId("boundaries").scrollIntoView(), byId("search").focus({ preventScroll: true }));
  addEventListener("hashchange", followAddress);
  startBoundary();
  followAddress();
  if (view.search || view.show) byId("boundaries").scrollIntoView();
}
