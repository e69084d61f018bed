// The table of sessions, with a row for each sample and a column for each arm, and its filters.

const ROWS_AT_A_TIME = 50;
let group, rowsShown;

for (const each of data.groups) {
  for (const row of each.rows) row.cells = row.cells.map((cell) => cell.map(readSession));
}

function findingsOf(session) {
  const judged = session.judged ? session.judged.split(",").map((kind) => `judge: ${kind}`) : [];
  return [...(session.passed === 0 ? session.why.split(",") : []), ...judged];
}

function passRate(cell) {
  const scored = cell.filter((session) => session.passed !== null);
  return scored.filter((session) => session.passed).length / scored.length;
}

function differs(row, comparison) {
  const [before, after] = comparison.arms.map((arm) => passRate(row.cells[arm]));
  return Math.abs(after - before) > 0 && !comparison.regraded.includes(row.sample);
}

function matches(row, arms, comparisons) {
  const sessions = arms.flatMap((arm) => row.cells[arm]);
  const finding = byId("finding").value;
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const shown = {
    all: () => sessions.length > 0,
    differ: () => comparisons.some((comparison) => differs(row, comparison)),
    failed: () => sessions.some((session) => session.passed === 0 || session.judged),
    unscored: () => sessions.some((session) => session.passed === null),
    disagree: () => sessions.some((session) => session.disagrees),
  };
  return shown[byId("show").value]()
    && (!finding || sessions.some((session) => findingsOf(session).includes(finding)))
    && words.every((word) => `${row.sample} ${row.disruptions}`.toLowerCase().includes(word));
}

// A session opens beside the arm that it is compared with; of several, one that ended differently.
function armsToOpen(row, arm, comparisons) {
  const own = comparisons.filter((comparison) => comparison.arms.includes(arm));
  return (own.find((comparison) => differs(row, comparison)) ?? own[0])?.arms ?? [arm];
}

function drawRow(row, arms, comparisons) {
  const drawSession = (session, arm) => {
    if (!session.place) return outcome(session);
    const onclick = () => openTimeline(group, row, armsToOpen(row, arm, comparisons), session.epoch);
    return Object.assign(outcome(session, "button"), { onclick });
  };
  const cells = arms.map((arm) => element("td", {}, ...row.cells[arm].map((session) => drawSession(session, arm))));
  return element("tr", {}, element("th", {}, row.sample, element("small", {}, row.disruptions)), ...cells);
}

function drawMatrix(count = ROWS_AT_A_TIME) {
  const chosen = group.comparisons[byId("comparison").value];
  const comparisons = chosen ? [chosen] : group.comparisons;
  const arms = chosen?.arms ?? [...group.arms.keys()];
  const rows = group.rows.filter((row) => matches(row, arms, comparisons));
  const headings = ["Sample", ...arms.map((arm) => group.arms[arm])].map((label) => element("th", {}, label));
  rowsShown = count;
  byId("matrix").replaceChildren(
    element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...rows.slice(0, count).map((row) => drawRow(row, arms, comparisons))),
  );
  const advice = byId("matrix").querySelector("button") ? " Select an outlined result for its timeline." : "";
  byId("matches").textContent = `${rows.length} of ${group.rows.length} samples.${advice}`;
  byId("more").hidden = rows.length <= count;
}

function showGroup(number) {
  group = data.groups[number];
  for (const tab of document.querySelectorAll("[data-tab]")) tab.ariaPressed = tab.dataset.tab === String(number);
  for (const part of document.querySelectorAll("[data-group]")) part.hidden = part.dataset.group !== String(number);
  const kinds = [...new Set(group.rows.flatMap((row) => row.cells.flat().flatMap(findingsOf)))].sort();
  const titles = group.comparisons.map((comparison, at) => new Option(comparison.title, at));
  byId("finding").replaceChildren(new Option("Any", ""), ...kinds.map((kind) => new Option(kind, kind)));
  byId("comparison").replaceChildren(new Option("All", ""), ...titles);
  drawMatrix();
}

for (const tab of document.querySelectorAll("[data-tab]")) tab.onclick = () => showGroup(tab.dataset.tab);
byId("filters").oninput = () => drawMatrix();
byId("filters").onsubmit = (event) => event.preventDefault();
byId("more").onclick = () => drawMatrix(rowsShown * 2);
showGroup(0);
