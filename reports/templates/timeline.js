// The dialog that shows the addressed session beside another arm's, and the place in it: a turn or a fault.

const dialog = byId("timeline");
const pane = byId("timeline-rows");
let opened = null;
let placedAt = 0;

const faults = () => [...pane.querySelectorAll(".finding, .undelivered")];
const sideOf = (node) => (node.closest(".sides > *").previousSibling ? "beside" : "");
const fromTop = (node) => node.getBoundingClientRect().top - pane.getBoundingClientRect().top;
const turnButtons = () => [...pane.querySelectorAll(".turn")].filter((turn) => sideOf(turn) === view.side);

function turnOf(node) {
  const row = node.closest(".sides");
  const upTo = (turn) => row.contains(turn) || turn.compareDocumentPosition(row) & Node.DOCUMENT_POSITION_FOLLOWING;
  return turnButtons().findLast(upTo)?.value ?? "";
}

// Of the sessions that fit the address, the first that failed. So a scenario's name alone is an address.
function addressedSession() {
  const named = group.rows.filter((row) => [row.sample, row.sample.replace(/\.v\d+$/, "")].includes(view.session));
  const hasArm = view.arm !== "";
  const wanted = armAt("arm");
  const arms = hasArm ? [wanted].filter((arm) => arm !== undefined) : [...group.arms.keys()];
  const fitting = named
    .flatMap((row) => arms.flatMap((arm) => row.cells[arm].map((session) => ({ row, arm, session }))))
    .filter(({ session }) => ["epoch", "seed"].every((key) => !view[key] || view[key] === session[key]));
  if (arms.length) keepIf(fitting.length > 0, "session");
  return [(each) => each.passed === 0, (each) => each.findings.length, (each) => each.place, () => true]
    .map((suits) => fitting.find(({ session }) => suits(session)))
    .find(Boolean);
}

// The arm that it is compared with; of several, one that ended differently.
function usualPartner(row, arm) {
  const chosen = view.compare && view.against ? chosenArms().pairs : [];
  const own = [...chosen, ...group.comparisons].filter((pair) => pair.arms.includes(arm));
  const pair = chosen.includes(own[0]) ? own[0] : own.find((each) => differs(row, each)) ?? own[0];
  return (pair?.arms ?? [...group.arms.keys()]).find((other) => other !== arm);
}

function counterpart(row, arm, session) {
  const cell = row.cells[arm];
  const ofEpoch = cell.filter((each) => each.epoch === session.epoch);
  return ofEpoch.find((each) => each.seed === session.seed) ?? ofEpoch[0] ?? cell[0];
}

function drawTimeline() {
  const found = view.session && addressedSession();
  if (!found) return closeTimeline();
  const { row, arm, session } = found;
  const beside = armAt("beside") ?? usualPartner(row, arm);
  Object.assign(view, sessionView(row, arm, session), { beside: group.arms[beside] ?? "" });
  if (view.side !== "beside" || !view.beside) view.side = "";
  const sessions = view.beside ? [session, counterpart(row, beside, session)] : [session];
  drawHeadings(sessions);
  if (!dialog.open) dialog.showModal();
  if (opened?.session !== session || opened.beside !== beside) fill((opened = { ...found, beside }), sessions);
  else if (opened.isFilled) showPlace();
}

function closeTimeline() {
  Object.assign(view, blank(SESSION_KEYS));
  if (!opened) return;
  const { row, session } = opened;
  opened = null;
  dialog.close();
  // After the address of the closed view is in the history.
  queueMicrotask(() => focusInTable(row, session));
}

function drawHeadings(sessions) {
  const details = ["epoch", "seed"].filter((key) => view[key]).map((key) => `, ${key} ${view[key]}`);
  byId("timeline-title").textContent = view.session + details.join("");
  dialog.classList.toggle("alone", !view.beside);
  ["arm", "beside"].forEach((key, side) => {
    byId(key).value = view[key];
    byId(`${key}-outcome`).replaceChildren(sessions[side] ? outcome(sessions[side]) : "not run on this content");
  });
  showSide();
}

// A phone has room for one arm at a time.
function showSide() {
  dialog.dataset.side = view.side;
  byId("other-side").textContent = `Show ${view.side ? view.arm : view.beside}`;
}

async function fill(opening, sessions) {
  const focusWasOutside = !byId("timeline-arms").contains(document.activeElement);
  byId("timeline-tests").textContent = "";
  pane.replaceChildren("Loading…");
  showFaultCount();
  const loads = await Promise.allSettled(sessions.map((each) => each?.place && loadTimeline(each.place)));
  if (opening !== opened) return;
  const timelines = loads.map((load) => load.value);
  if (loads.some((load) => load.status === "rejected")) {
    return pane.replaceChildren(`Cannot load this transcript. Keep the ${data.folder} folder beside this page.`);
  }
  if (!timelines.some(Boolean)) {
    return pane.replaceChildren("This report holds no transcript of this session. “inspect view” shows all that was logged.");
  }
  byId("timeline-tests").textContent = timelines.find(Boolean).tests;
  pane.replaceChildren(...drawRows(timelines));
  for (const fault of faults()) fault.tabIndex = -1;
  opening.isFilled = true;
  if (!view.turn && !view.fault) view.fault = firstFault();
  showPlace();
  note({});
  if (focusWasOutside) (pane.querySelector(".current") ?? pane).focus({ preventScroll: true });
}

// The one that the table is filtered by, or else the first that failed this session.
function firstFault() {
  const all = faults();
  const own = all.filter((fault) => sideOf(fault) === view.side);
  const first = own.find((fault) => fault.firstChild.textContent === view.finding)
    ?? own.find((fault) => fault.matches(".finding")) ?? own[0] ?? all.find((fault) => fault.offsetParent);
  return first ? String(all.indexOf(first) + 1) : "";
}

function mark(current) {
  pane.querySelector(".current")?.classList.remove("current");
  current?.classList.add("current");
  showFaultCount();
}

function showFaultCount() {
  const count = faults().length;
  const total = count === 1 ? "1 fault" : `${count || "No"} faults`;
  byId("fault-count").textContent = view.fault && count ? `Fault ${view.fault} of ${count}` : total;
  for (const id of ["previous-fault", "next-fault"]) byId(id).disabled = !count;
}

function showPlace() {
  const fault = faults()[view.fault - 1];
  if (fault) view.side = sideOf(fault);
  showSide();
  const turn = turnButtons().findLast((each) => Number(each.value) <= Number(view.turn));
  Object.assign(view, fault ? { turn: turnOf(fault) } : { turn: turn?.value ?? "", fault: "" });
  mark(fault ?? turn);
  const target = fault ?? turn?.closest(".sides");
  // A fault stands low, since what led to it comes before it.
  const above = fault ? Math.max(0, pane.clientHeight * 0.7 - fault.offsetHeight) : 0;
  pane.scrollTop = target ? pane.scrollTop + fromTop(target) - above : 0;
  placedAt = pane.scrollTop;
}

function moveTo(place) {
  go({ turn: "", fault: "", ...place }, { replace: true });
}

function stepFault(step) {
  const all = faults();
  if (!all.length) return;
  const passed = all.map((fault) => fault.closest(".sides")).filter((row) => fromTop(row) + row.offsetHeight <= 1);
  const from = view.fault ? view.fault - 1 : passed.length - (step > 0);
  moveTo({ fault: String(((from + step + all.length) % all.length) + 1) });
}

// The address follows the reader's own scrolling.
pane.onscroll = () => {
  if (!opened?.isFilled || pane.scrollTop === placedAt) return;
  placedAt = null;
  const fault = faults()[view.fault - 1];
  if (fault && fromTop(fault) > -fault.offsetHeight && fromTop(fault) < pane.clientHeight) return;
  const turn = turnButtons().findLast((each) => fromTop(each.closest(".sides")) <= 1) ?? turnButtons()[0];
  if (!turn || (turn.value === view.turn && !fault)) return;
  note({ turn: turn.value, fault: "" });
  mark(turn);
};
pane.onclick = ({ target }) => target.matches(".turn") && moveTo({ turn: target.value, side: sideOf(target) });

byId("previous-fault").onclick = () => stepFault(-1);
byId("next-fault").onclick = () => stepFault(1);
byId("other-side").onclick = () => moveTo({ turn: view.turn, side: view.side ? "" : "beside" });
byId("beside").onchange = () => go({ beside: byId("beside").value, fault: "" });
byId("arm").onchange = () => {
  const arm = group.arms.indexOf(byId("arm").value);
  const session = counterpart(opened.row, arm, opened.session);
  go({ ...(session ? sessionView(opened.row, arm, session) : { arm: byId("arm").value }), fault: "" });
};
byId("close").onclick = () => go({ session: "" });
dialog.onclose = () => opened && !dialog.open && go({ session: "" });
dialog.onkeydown = (event) => {
  const step = { n: 1, p: -1 }[event.key];
  if (!step || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
  stepFault(step);
  pane.querySelector(".current")?.focus({ preventScroll: true });
};
dialog.onclick = (event) => {
  const box = dialog.getBoundingClientRect();
  if (event.target === dialog && (event.clientX < box.left || event.clientX > box.right)) go({ session: "" });
};
