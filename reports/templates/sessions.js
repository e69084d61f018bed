// The tabs, and the table of sessions: a row for each sample and a column for each arm, with its filters.

const ROWS_AT_A_TIME = 50;
const FILTER_CONTROLS = FILTER_KEYS.filter((key) => key !== "rows");
const SHOWN = {
  "": (sessions) => sessions.length > 0,
  differ: (_, row, pairs) => pairs.some((pair) => differs(row, pair)),
  failed: (sessions) => sessions.some((session) => session.passed === 0 || session.judged),
  unscored: (sessions) => sessions.some((session) => session.passed === null),
  disagree: (sessions) => sessions.some((session) => session.disagrees),
};

let group, drawnFilters, matchingRows, sessionButtons;

const split = (joined) => (joined ? joined.split(",") : []);

function readSession([epoch, seed, passed, why, undelivered, judged, cause, disagrees, probes, place]) {
  const findings = [
    ...(passed === 0 ? split(why) : []),
    ...split(undelivered).map((kind) => `delivery: ${kind}`),
    ...split(judged).map((kind) => `judge: ${kind}`),
    ...split(cause),
  ];
  return { epoch: String(epoch), seed, passed, why, undelivered, judged, cause, disagrees, probes, place, findings };
}

for (const each of data.groups) {
  for (const row of each.rows) row.cells = row.cells.map((cell) => cell.map(readSession));
  const sessions = each.rows.flatMap((row) => row.cells.flat());
  each.findings = [...new Set(sessions.flatMap((session) => session.findings))].sort();
  each.comparisons = each.pairs.filter((pair) => pair.planned);
  each.hasEpochs = sessions.some((session) => session.epoch !== "1");
  each.hasSeeds = sessions.some((session) => session.seed !== sessions[0].seed);
}

function armIn(within, name) {
  return Math.max(within.arms.indexOf(name), within.fullNames.indexOf(name));
}

// The arm that a key of the address names, if any.
function armAt(key) {
  const arm = armIn(group, view[key]);
  keepIf(arm >= 0, key);
  if (arm >= 0) view[key] = group.arms[arm];
  return arm < 0 ? undefined : arm;
}

// A line for each name that has a definition. A scorer may stand before the name.
function explained(names) {
  const meaning = (name) => data.meanings[name.split(": ").at(-1)];
  return names.filter(meaning).map((name) => `${name}: ${meaning(name)}.`);
}

function outcome(session, tag = "span") {
  const listed = (kinds) => kinds.replaceAll(",", ", ");
  const count = session.probes ? `${session.probes.join("/")} ` : "";
  const [tone, text] = session.passed === null ? ["warn", `unscored: ${session.why}`]
    : session.passed ? ["good", `✓ ${count ? `${count}right` : "pass"}`] : ["bad", `✗ ${count && `${count}right; `}${listed(session.why) || "fail"}`];
  const others = [["delivery", session.undelivered], ["judge", session.judged]].filter(([, kinds]) => kinds);
  const remarks = [...split(session.cause), ...others.map(([scorer, kinds]) => `${scorer}: ${listed(kinds)}`)];
  const small = remarks.length ? [element("small", {}, remarks.join(" · "))] : [];
  const title = explained(session.passed === null ? [session.why] : session.findings).join("\n");
  return element(tag, { className: `session ${tone}`, title }, text, ...small);
}

function passRate(cell) {
  const scored = cell.filter((session) => session.passed !== null);
  const share = ({ passed, probes }) => (probes ? probes[0] / probes[1] : passed);
  return scored.reduce((sum, session) => sum + share(session), 0) / scored.length;
}

function differs(row, pair) {
  const [before, after] = pair.arms.map((arm) => passRate(row.cells[arm]));
  return Math.abs(after - before) > 0 && !pair.regraded.includes(row.sample);
}

function matches(row, arms, pairs) {
  const sessions = arms.flatMap((arm) => row.cells[arm]);
  const text = `${row.sample} ${row.disruptions}`.toLowerCase();
  return SHOWN[view.show](sessions, row, pairs)
    && (!view.finding || sessions.some((session) => session.findings.includes(view.finding)))
    && view.search.toLowerCase().split(/\s+/).every((word) => text.includes(word));
}

// The arms whose columns are shown, and the pairs among them that are compared.
function chosenArms() {
  const arms = [...new Set([armAt("against"), armAt("compare")])].filter((arm) => arm !== undefined);
  const pairs = group.pairs.filter((pair) => arms.every((arm, side) => pair.arms[side] === arm));
  return { arms: arms.length ? arms : [...group.arms.keys()], pairs };
}

function drawVerdict(pair) {
  const [tone, verdict, definition] = pair.verdict;
  const badge = element("button", { className: `term badge ${tone}`, popoverTargetElement: byId(definition) }, verdict);
  const remarks = pair.remarks.map(([className, text]) => element("small", { className }, text));
  const sentence = element("p", {}, element("strong", {}, `${pair.title}.`), ` ${pair.finding}`, ...remarks);
  return element("div", { className: "verdict" }, badge, sentence);
}

function sessionView(row, arm, session) {
  const [epoch, seed] = [group.hasEpochs ? session.epoch : "", group.hasSeeds ? session.seed : ""];
  return { session: row.sample, arm: group.arms[arm], epoch, seed };
}

function drawRow(row, arms) {
  const drawSession = (session, arm) => {
    if (!session.place) return outcome(session);
    const onclick = () => go({ ...blank(SESSION_KEYS), ...sessionView(row, arm, session) });
    sessionButtons.set(session, Object.assign(outcome(session, "button"), { onclick }));
    return sessionButtons.get(session);
  };
  const cells = arms.map((arm) => element("td", {}, ...row.cells[arm].map((session) => drawSession(session, arm))));
  return element("tr", {}, element("th", {}, row.sample, element("small", {}, row.disruptions)), ...cells);
}

function drawMatrix(arms, pairs, count) {
  matchingRows = group.rows.filter((row) => matches(row, arms, pairs));
  sessionButtons = new Map();
  const headings = ["Sample", ...arms.map((arm) => group.arms[arm])].map((label) => element("th", {}, label));
  byId("matrix").replaceChildren(
    element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...matchingRows.slice(0, count).map((row) => drawRow(row, arms))),
  );
  const advice = sessionButtons.size ? " Select an outlined result for its transcript." : "";
  byId("matches").textContent = `${matchingRows.length} of ${group.rows.length} samples.${advice}`;
  byId("finding-meaning").textContent = explained([view.finding]).join("");
  byId("more").hidden = matchingRows.length <= count;
}

function addressedGroup() {
  const form = view.form || data.groups[0].form;
  const played = data.groups.filter((each) => each.form === form && each.setting === view.setting);
  const withArm = played.filter((each) => armIn(each, view.arm) >= 0);
  const found = [...withArm, ...played].filter((each) => each.control === view.control);
  const chosen = withArm.length === 1 ? withArm[0] : found[0] ?? played[0];
  if (!chosen && (view.form || view.setting)) {
    unknownParts.push(`tab “${[form, view.setting].filter(Boolean).join(", ")}”`);
    Object.assign(view, blank(SESSION_KEYS));
  }
  return chosen ?? data.groups[0];
}

function showGroup(chosen) {
  group = chosen;
  const number = String(data.groups.indexOf(group));
  for (const tab of document.querySelectorAll("[data-tab]")) tab.ariaPressed = tab.dataset.tab === number;
  for (const part of document.querySelectorAll("[data-group]")) part.hidden = part.dataset.group !== number;
  for (const id of ["pair", "to-pair"]) byId(id).hidden = group.arms.length < 2;
  const options = (names) => names.map((name) => new Option(name, name));
  byId("finding").replaceChildren(new Option("Any", ""), ...options(group.findings));
  for (const key of ["compare", "against"]) byId(key).replaceChildren(new Option("Any arm", ""), ...options(group.arms));
  for (const key of ["arm", "beside"]) byId(key).replaceChildren(...options(group.arms));
}

function tabView(of) {
  return Object.fromEntries(TAB_KEYS.map((key) => [key, of[key]]));
}

function drawSessions() {
  const chosen = addressedGroup();
  if (chosen !== group) showGroup(chosen);
  Object.assign(view, tabView(group));
  keepIf(Object.hasOwn(SHOWN, view.show), "show");
  keepIf(group.findings.includes(view.finding), "finding");
  if (!(Number(view.rows) > ROWS_AT_A_TIME)) view.rows = "";
  const { arms, pairs } = chosenArms();
  for (const key of FILTER_CONTROLS) if (byId(key).value !== view[key]) byId(key).value = view[key];
  const filters = JSON.stringify([...TAB_KEYS, ...FILTER_KEYS].map((key) => view[key]));
  if (filters === drawnFilters) return;
  drawnFilters = filters;
  const isPair = view.compare && view.against && view.compare !== view.against;
  byId("pair-verdict").replaceChildren(...(isPair ? pairs.map(drawVerdict) : []));
  drawMatrix(arms, pairs, Number(view.rows) || ROWS_AT_A_TIME);
}

// A link can open a session that the table has not drawn.
function focusInTable(row, session) {
  const place = matchingRows.indexOf(row);
  if (place >= (Number(view.rows) || ROWS_AT_A_TIME)) {
    note({ rows: String(place + 1) });
    drawSessions();
  }
  (sessionButtons.get(session) ?? byId("sessions")).focus();
}

for (const tab of document.querySelectorAll("[data-tab]")) {
  tab.onclick = () => {
    const next = data.groups[tab.dataset.tab];
    const arms = ["compare", "against"].filter((key) => !next.arms.includes(view[key]));
    const finding = next.findings.includes(view.finding) ? view.finding : "";
    go({ ...tabView(next), ...blank(arms), finding, rows: "" });
  };
}
for (const key of FILTER_CONTROLS) {
  // A word typed is one step in the history.
  const isTyping = () => key === "search" && view.search !== "" && byId(key).value !== "";
  byId(key).oninput = () => go({ [key]: byId(key).value, rows: "" }, { replace: isTyping() });
}
byId("filters").onsubmit = (event) => event.preventDefault();
byId("more").onclick = () => go({ rows: String(2 * (Number(view.rows) || ROWS_AT_A_TIME)) }, { replace: true });
