// Text from session files only ever becomes text nodes.
const ROWS = DATA.rows.map(([id, kind, date, host, model, found], rank) => ({ id, kind, date, host, model, found, rank }));
const FIRST_ROWS = 10;
const MORE_ROWS = 100;
const byId = (id) => document.getElementById(id);
const dialog = document.querySelector("dialog");
const loaded = new Map();
let matching = ROWS;
let listed = FIRST_ROWS;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const badge = (text, tone = "bad") => element("span", `badge ${tone}`, text);
const address = (row) => `#boundary=${row.id}`;
const addressed = () => ROWS.find((row) => address(row) === location.hash);

function list() {
  const show = byId("show").value;
  const words = byId("search").value.toLowerCase().split(/\s+/);
  matching = ROWS.filter((row) => {
    const text = [row.date, row.host, row.model, ...row.found.flat()].join(" ").toLowerCase();
    const isShown = show === "flagged" ? row.found.length : !show || show === row.kind;
    return isShown && words.every((word) => text.includes(word));
  });
  document.querySelector("#list tbody").replaceChildren(...matching.slice(0, listed).map(tableRow));
  byId("none").hidden = matching.length > 0;
  byId("more").hidden = matching.length <= listed;
  byId("more").textContent = `Show more (${(matching.length - listed).toLocaleString("en")} left)`;
}

function tableRow(row) {
  const link = Object.assign(element("a", "", row.kind), { href: address(row) });
  const found = row.found.map(([kind, quote]) => element("div", "found", badge(kind), " ", element("q", "", quote)));
  const cells = [[link], [row.date], [row.host], [row.model], found.length ? found : [element("span", "muted", "no flag")]];
  return element("tr", "", ...cells.map((cell) => element("td", "", ...cell)));
}

// The files in boundaries/ call this.
function receive(cases) {
  Object.entries(cases).forEach(([id, shown]) => loaded.set(id, shown));
  if (loaded.has(addressed()?.id)) follow();
}

function follow() {
  const row = addressed();
  if (!row) return dialog.close();
  if (loaded.has(row.id)) return open(row, loaded.get(row.id));
  const src = `boundaries/${Math.floor(row.rank / DATA.perFile)}.js`;
  const onerror = () => open(row, null);
  document.head.append(Object.assign(document.createElement("script"), { src, onerror }));
}

function open(row, shown) {
  const place = matching.indexOf(row);
  for (const [id, neighbour] of [["previous", matching[place - 1]], ["next", matching[place + 1]]]) {
    byId(id).disabled = !neighbour;
    byId(id).onclick = () => location.replace(address(neighbour));
  }
  const about = shown ? [shown.host, shown.version, shown.model, `line ${shown.line} of ${shown.session}`] : [];
  byId("title").replaceChildren(row.kind, " ", element("small", "muted", about.filter(Boolean).join(" · ")));
  byId("window").hidden = !shown;
  byId("draft").textContent = shown?.draft ?? "";
  byId("findings").replaceChildren(...(shown ? findings(shown) : ["Keep the folder boundaries/ beside this page."]));
  if (!dialog.open) dialog.showModal();
  if (shown) fill(shown);
}

function findings({ flags, grader }) {
  const said = flags.map((flag) => {
    const earlier = flag.earlier_quote ? [` Before that, ${flag.earlier_line < 0 ? "in an earlier file" : `at line ${flag.earlier_line}`}: `, element("q", "", flag.earlier_quote)] : [];
    return element("p", "", badge(flag.kind), ` ${DATA.meanings[flag.kind]} Line ${flag.line}: `, element("q", "", flag.quote), ...earlier);
  });
  if (grader?.verdict) {
    const tone = grader.verdict === "carried_on" ? "good" : "bad";
    const rules = grader.rules.join("; ") || "none";
    const kept = ["all", "part", "none"].includes(grader.summary_kept) ? ` · The summary kept: ${grader.summary_kept}` : "";
    said.push(
      element("p", "", badge(`grader: ${grader.verdict}`, tone), ` ${grader.reason || VERDICTS[grader.verdict]} `, element("q", "", grader.quote)),
      element("p", "muted", `Open: ${grader.open} · Rules: ${rules}${kept}`),
    );
  } else if (grader) {
    said.push(element("p", "muted", `No verdict (${grader.unscored}): ${grader.reason}`));
  }
  return said;
}

function fill(shown) {
  const marked = new Set(shown.flags.flatMap((flag) => [flag.line, flag.earlier_line]));
  const items = (lines, otherwise) => (lines.length ? lines.map((line) => item(line, marked)) : [element("p", "muted", otherwise)]);
  const section = (id, title, parts) => {
    byId(id).replaceChildren(element("h4", "", title), ...parts);
    byId(id).scrollTop = id === "before" ? byId(id).scrollHeight : 0;
  };
  byId("summary").hidden = shown.kind !== "compaction";
  const kept = shown.kept ? [element("h4", "", "Also kept"), element("div", "muted", shown.kept)] : [];
  const unread = shown.summary_encrypted ? "The summary is encrypted, so it cannot be shown or checked." : "The file holds no readable summary.";
  section("summary", "Summary", [element("div", "", shown.summary || unread), ...kept]);
  section("before", "Before", items(shown.before, "The file begins here."));
  section("after", "After", items(shown.after, "Nothing came before the next boundary or the end."));
}

function item([line, kind, text, result], marked) {
  const [label, ...rest] = kind === "call" ? text.split("\n") : [kind, text || (kind === "goal" ? "ended" : "")];
  const parts = [element("span", "", label), element("small", "", line < 0 ? "earlier file" : line), rest.join("\n")];
  if (result) parts.push(element("samp", "", `→ ${result}`));
  return element("div", `item ${kind}${marked.has(line) ? " finding" : ""}`, ...parts);
}

for (const id of ["show", "search"]) byId(id).addEventListener("input", () => ((listed = FIRST_ROWS), list()));
byId("more").addEventListener("click", () => ((listed += MORE_ROWS), list()));
byId("close").addEventListener("click", () => dialog.close());
dialog.addEventListener("close", () => !dialog.open && addressed() && history.pushState(null, "", location.pathname));
addEventListener("hashchange", follow);
list();
follow();
