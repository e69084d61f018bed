// The tabs, and the table of sessions: a row for each sample and a column for each arm, with its filters.

const ROWS_AT_A_TIME = 50;
const FILTER_CONTROLS = FILTER_KEYS.filter((key) => key !== "rows");
const SHOWN = {
  all: (sessions) => sessions.length > 0,
  differ: (_, row, pairs) => pairs.some((pair) => differs(row, pair)),
  failed: (sessions) => sessions.some((session) => session.passed === 0 || session.judged),
  unscored: (sessions) => sessions.some((session) => session.passed === null),
  disagree: (sessions) => sessions.some((session) => session.disagrees),
};
const HEADINGS = {
  all: "All sessions",
  differ: "Sessions that differ",
  failed: "Sessions that failed",
  unscored: "Sessions with no score",
  disagree: "Sessions on which the rules and the judge disagree",
};
// The most arms that fit side by side on a phone, and on a wider screen.
const MOST_ON_A_PHONE = 3, MOST_ON_A_SCREEN = 8;

let group, drawnFilters, matchingRows, sessionButtons;

const split = (joined) => (joined ? joined.split(",") : []);

function readSession([epoch, seed, passed, why, undelivered, judged, cause, disagrees, probes, score, place]) {
  const findings = [
    ...(passed === 0 ? split(why) : []),
    ...split(undelivered).map((kind) => `delivery: ${kind}`),
    ...split(judged).map((kind) => `judge: ${kind}`),
    ...split(cause),
  ];
  return { epoch: String(epoch), seed, passed, why, undelivered, judged, cause, disagrees, probes, score, place, findings };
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

// Where columns are narrow, a brief outcome names only the first finding. Its tooltip has them all.
function outcome(session, tag = "span", isBrief = false) {
  const listed = (kinds) => (isBrief ? kinds.replace(/,.*/, " …") : kinds.replaceAll(",", ", "));
  const count = session.probes ? `${session.probes.join(" of ")} ` : "";
  const [tone, text] = session.passed === null ? ["warn", `unscored: ${session.why}`]
    : session.passed ? ["good", `✓ ${count ? `${count}right` : "pass"}`] : ["bad", `✗ ${count && `${count}right; `}${listed(session.why) || "fail"}`];
  const undelivered = isBrief && session.passed === 0 ? "" : session.undelivered;
  const others = [["delivery", undelivered], ["judge", session.judged]].filter(([, kinds]) => kinds);
  const share = group.metric && session.score !== null && session.score !== session.passed ? [`${group.metric} ${Math.round(100 * session.score)}%`] : [];
  const remarks = [...share, ...split(session.cause), ...others.map(([scorer, kinds]) => `${scorer}: ${listed(kinds)}`)];
  const small = remarks.length ? [element("small", {}, remarks.join(" · "))] : [];
  const title = explained(session.passed === null ? [session.why] : session.findings).join("\n");
  return element(tag, { className: `session ${tone}`, title }, text, ...small);
}

function mean(cell, key) {
  const values = cell.map((session) => session[key]).filter((value) => value !== null);
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

function differs(row, pair) {
  const [before, after] = pair.arms.map((arm) => row.cells[arm]);
  const differsIn = (key) => Math.abs(mean(after, key) - mean(before, key)) > 1e-9;
  return (differsIn("score") || differsIn("passed")) && !pair.regraded.includes(row.sample);
}

// Until the reader chooses or searches, the table shows what there is to read.
function usualShow(arms, pairs) {
  if (view.finding || view.search) return "all";
  const telling = arms.length > 1 ? ["differ", "failed"] : ["failed"];
  return telling.find((show) => group.rows.some((row) => matches(row, arms, pairs, show))) ?? "all";
}

function matches(row, arms, pairs, show) {
  const sessions = arms.flatMap((arm) => row.cells[arm]);
  const text = `${row.sample} ${row.disruptions}`.toLowerCase();
  return SHOWN[show](sessions, row, pairs)
    && (!view.finding || sessions.some((session) => session.findings.includes(view.finding)))
    && view.search.toLowerCase().split(/\s+/).every((word) => text.includes(word));
}

// The arms whose columns are shown, and the pairs among them that are compared.
function chosenArms() {
  const against = armAt("against");
  if (armAt("compare") === against) view.compare = "";
  const arms = [against, armAt("compare")].filter((arm) => arm !== undefined);
  const pairs = group.pairs.filter((pair) => arms.every((arm, side) => pair.arms[side] === arm));
  return { arms: arms.length ? arms : [...group.arms.keys()], pairs };
}

function drawVerdict(pair) {
  const [tone, verdict, definition] = pair.verdict;
  const badge = element("button", { className: `term badge ${tone}`, popoverTargetElement: byId(definition) }, verdict);
  const remarks = pair.remarks.map(([className, text]) => element("small", { className }, text));
  const sentence = element("p", {}, element("strong", {}, `${pair.title}.`), ` ${pair.figures}`, ...remarks);
  return element("div", { className: "verdict" }, badge, sentence);
}

function sessionView(row, arm, session) {
  const [epoch, seed] = [group.hasEpochs ? session.epoch : "", group.hasSeeds ? session.seed : ""];
  return { session: row.sample, arm: group.arms[arm], epoch, seed };
}

function drawRow(row, arms) {
  const drawSession = (session, arm) => {
    const isBrief = arms.length > MOST_ON_A_PHONE;
    if (!session.place) return outcome(session, "span", isBrief);
    const onclick = () => go({ ...blank(SESSION_KEYS), ...sessionView(row, arm, session) });
    sessionButtons.set(session, Object.assign(outcome(session, "button", isBrief), { onclick }));
    return sessionButtons.get(session);
  };
  const cells = arms.map((arm) => {
    const cell = element("td", {}, ...row.cells[arm].map((session) => drawSession(session, arm)));
    cell.dataset.label = group.names[arm];
    return cell;
  });
  const disruptions = element("small", { title: explained(row.disruptions.split(", ")).join("\n") }, row.disruptions);
  return element("tr", {}, element("th", {}, row.sample, disruptions), ...cells);
}

function drawMatrix(arms, pairs, count) {
  const show = view.show || usualShow(arms, pairs);
  byId("show").value = show;
  byId("sessions-title").textContent = view.finding || view.search ? "Sessions that match" : HEADINGS[show];
  byId("matrix").classList.toggle("labelled", arms.length > MOST_ON_A_PHONE);
  byId("matrix").classList.toggle("crowded", arms.length > MOST_ON_A_SCREEN);
  matchingRows = group.rows.filter((row) => matches(row, arms, pairs, show));
  sessionButtons = new Map();
  const headings = ["Sample", ...arms.map((arm) => group.names[arm])].map((label) => element("th", {}, label));
  byId("matrix").replaceChildren(
    element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...matchingRows.slice(0, count).map((row) => drawRow(row, arms))),
  );
  const advice = sessionButtons.size ? " Select an outlined result to read its transcript." : "";
  byId("matches").textContent = `${matchingRows.length} of ${group.rows.length} samples.${advice}`;
  byId("finding-meaning").textContent = explained([view.finding]).join("");
  byId("more").hidden = matchingRows.length <= count;
}

function addressedGroup() {
  if (!["session", ...TAB_KEYS].some((key) => view[key])) return data.groups[data.leading];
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
  byId("pair").hidden = byId("show").querySelector("[value=differ]").hidden = group.arms.length < 2;
  const options = (values, names = values) => values.map((value, at) => new Option(names[at], value));
  byId("finding").replaceChildren(new Option("Any", ""), ...options(group.findings));
  for (const key of ["compare", "against"]) byId(key).replaceChildren(new Option("Any arm", ""), ...options(group.arms, group.names));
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
  for (const key of FILTER_CONTROLS) if (key !== "show" && byId(key).value !== view[key]) byId(key).value = view[key];
  for (const [key, other] of [["compare", "against"], ["against", "compare"]]) {
    for (const option of byId(key).options) option.disabled = option.value !== "" && option.value === view[other];
  }
  const filters = JSON.stringify([...TAB_KEYS, ...FILTER_KEYS].map((key) => view[key]));
  if (filters === drawnFilters) return;
  drawnFilters = filters;
  const isPair = view.compare && view.against;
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
