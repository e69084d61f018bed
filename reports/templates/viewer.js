// The dialog that shows one session or two side by side, and the reader's place in them.
//
// `show(request)` opens it or brings it up to date, and `hide()` closes it. A request has:
//   title, footnote  text.
//   back             the text of the button that closes it, if not a cross.
//   sides            one or two of { name, outcome, source, absent, choices, value, onChoose }. `source` is
//                    { folder, file, place }; without one, `absent` may say why. `choices` are [value, name] pairs.
//   place            strings under PLACE_KEYS. With none but `side`, it opens at `finding` or else the first fault.
//   onMove(place), onClose()

const PLACE_KEYS = ["side", "turn", "fault", "disruption", "at"];
const NOWHERE = { turn: "", fault: "", disruption: "", at: "" };
const SIDES = ["arm", "beside"];
const NOT_STORED = "This report holds no transcript of this session, since a large run keeps only those that went wrong. “inspect view” shows all that was logged.";

const dialog = byId("timeline");
const pane = byId("timeline-rows");
let request = null;
let place = {};
// Which sessions are drawn, and for each whether its transcript was loaded.
let drawn = null;
let placedAt = 0;

const column = () => (place.side ? 1 : 0);
const cells = () => [...pane.querySelectorAll(`:scope > .sides:not(.absent) > :nth-child(${column() + 1})`)];
const inView = (selector) => cells().flatMap((cell) => [...cell.children].filter((node) => node.matches(selector)));
const sideOf = (node) => (node.closest(".sides > *").previousSibling ? "beside" : "");
const fromTop = (node) => node.getBoundingClientRect().top - pane.getBoundingClientRect().top;
const isOnScreen = (node) => fromTop(node) > -node.offsetHeight && fromTop(node) < pane.clientHeight;
const numberOf = (node, selector) => String(inView(selector).indexOf(node) + 1);

function turnOf(node) {
  const row = node.closest(".sides");
  const upTo = (turn) => row.contains(turn) || turn.compareDocumentPosition(row) & Node.DOCUMENT_POSITION_FOLLOWING;
  return inView(".turn").findLast(upTo)?.value ?? "";
}

function show(given) {
  request = given;
  place = Object.fromEntries(PLACE_KEYS.map((key) => [key, given.place?.[key] ?? ""]));
  if (place.side !== "beside" || !isPair()) place.side = "";
  drawHeadings();
  if (!dialog.open) dialog.showModal();
  const key = JSON.stringify([given.title, shownSides().map((side) => [side.name, side.source])]);
  if (key !== drawn?.key) fill((drawn = { key }));
  else if (drawn.loaded) showPlace();
}

function hide() {
  request = drawn = null;
  dialog.close();
}

// A side with no name only offers its choices.
const shownSides = () => request.sides.filter((side) => side.name);
const isPair = () => shownSides().length > 1;

function drawHeadings() {
  byId("timeline-title").textContent = request.title;
  byId("timeline-source").textContent = request.footnote ?? "";
  Object.assign(byId("close"), { textContent: request.back ?? "✕", ariaLabel: request.back ?? "Close" });
  dialog.classList.toggle("alone", !isPair());
  SIDES.forEach((id, at) => {
    const { name = "", outcome = "", choices = [], value, onChoose } = request.sides[at] ?? {};
    byId(id).replaceChildren(...choices.map(([key, text]) => new Option(text, key, false, key === value)));
    Object.assign(byId(id), { hidden: choices.length < 2, onchange: () => onChoose(byId(id).value, placeAtTop()) });
    Object.assign(byId(`${id}-name`), { hidden: choices.length >= 2, textContent: name });
    byId(`${id}-outcome`).replaceChildren(outcome);
  });
  showSide();
}

// A phone has room for one side at a time.
function showSide() {
  dialog.dataset.side = place.side;
  byId("other-side").textContent = isPair() ? `Show ${request.sides[1 - column()].name}` : "";
}

async function fill(drawing) {
  const focusWasOutside = !byId("timeline-arms").contains(document.activeElement);
  const sides = shownSides();
  byId("timeline-tests").textContent = "";
  pane.replaceChildren("Loading…");
  showCounts();
  const loads = await Promise.allSettled(sides.map(({ source }) => source && loadTimeline(source)));
  if (drawing !== drawn) return;
  const timelines = loads.map((load) => load.value);
  const notices = sides.map(({ source, absent }, at) => {
    if (timelines[at]) return element("div", {});
    const text = source
      ? `This transcript cannot be shown, because the file ${source.folder}/${source.file}.js is missing or damaged. Keep the ${source.folder} folder beside this page, or write the page again from the logs.`
      : absent ?? NOT_STORED;
    return element("div", {}, element("p", { className: "notice" }, text));
  });
  const absent = timelines.every(Boolean) ? [] : [element("div", { className: "sides absent" }, ...notices)];
  byId("timeline-tests").textContent = timelines.find(Boolean)?.tests ?? "";
  pane.replaceChildren(...absent, ...drawRows(timelines));
  drawing.loaded = timelines.map(Boolean);
  if (Object.keys(NOWHERE).every((key) => !place[key])) Object.assign(place, firstPlace());
  showPlace();
  if (focusWasOutside) focusCurrent();
}

function focusCurrent() {
  const current = pane.querySelector(".current") ?? pane;
  if (!current.matches("button")) current.tabIndex = current === pane ? 0 : -1;
  current.focus({ preventScroll: true });
}

// The finding that was asked for, or else the first fault, or else the first thing that the host failed to show.
function firstPlace() {
  const marks = inView(".finding, .undelivered");
  const first = marks.find((mark) => mark.firstChild.textContent === request.finding)
    ?? marks.find((mark) => mark.matches(".finding")) ?? marks[0];
  if (!first) return {};
  return first.matches(".finding") ? { fault: numberOf(first, ".finding") } : { at: lineOf(first) };
}

// A line is the three numbers of a row's cue and that of an item in it, joined by dots. A percentage of its height may follow.
function lineOf(node) {
  return [...node.closest(".sides").cue, [...node.parentNode.children].indexOf(node)].join(".");
}

// The other side may have fewer items in that row, or lack the row.
function nodeAt(line) {
  const numbers = line.split(".").map(Number);
  const [cue, item] = [numbers.slice(0, 3), numbers[3]];
  const upTo = ({ parentNode: row, children }) => children.length && compareCues(row.cue, cue) <= 0;
  const cell = item >= 0 ? cells().findLast(upTo) : null;
  const isSameRow = cell?.parentNode.cue.join() === cue.join();
  return (isSameRow && cell.children[item]) || cell?.lastChild;
}

// Where the reader is, by what stands at the top of the pane.
function placeAtTop() {
  const row = cells().findLast((cell) => cell.children.length && fromTop(cell.parentNode) <= 1) ?? cells()[0];
  if (!row) return { ...place };
  const heading = row.querySelector(".turn");
  const items = [...row.children].filter((node) => node !== heading);
  const node = items.findLast((each) => fromTop(each) <= (heading?.offsetHeight ?? 0) + 1);
  const passed = node && Math.round((100 * -fromTop(node)) / node.offsetHeight);
  const at = node ? `${lineOf(node)}.${passed}` : heading || !items.length ? "" : lineOf(items[0]);
  return { ...place, turn: turnOf(row), fault: "", disruption: "", at };
}

function mark(current) {
  pane.querySelector(".current")?.classList.remove("current");
  current?.classList.add("current");
  showCounts();
}

function showCounts() {
  const isLoaded = drawn.loaded?.[column()];
  const count = isLoaded ? inView(".finding").length : 0;
  const total = !isLoaded ? "" : count ? counted(count, "fault") : "No faults";
  byId("fault-count").textContent = place.fault && count ? `Fault ${place.fault} of ${count}` : total;
  byId("fault-side").textContent = isLoaded && isPair() ? `in “${request.sides[column()].name}”` : "";
  byId("faults").hidden = !isLoaded;
  byId("disruptions").hidden = !isLoaded || !inView(".disruption").length;
  for (const id of ["previous-fault", "next-fault"]) byId(id).disabled = !count;
}

function showPlace() {
  showSide();
  const fault = inView(".finding")[place.fault - 1];
  const disruption = inView(".disruption")[place.disruption - 1];
  const comparison = disruption?.querySelector(".comparison");
  if (comparison) unfold(comparison);
  const line = nodeAt(place.at);
  const named = fault ?? line ?? disruption;
  const turn = named ? turnOf(named) : inView(".turn").findLast((each) => Number(each.value) <= Number(place.turn))?.value;
  const heading = inView(".turn").find((each) => each.value === turn);
  Object.assign(place, { turn: turn ?? "", fault: fault ? place.fault : "", disruption: disruption ? place.disruption : "", at: line ? place.at : "" });
  const passed = Number(place.at.split(".")[4]);
  const isMarked = named && (named !== line || Number.isNaN(passed));
  mark(isMarked ? named : disruption ?? heading);
  const target = named ?? heading?.closest(".sides");
  // A fault stands low, since what led to it comes before it.
  const above = !named ? 0
    : !isMarked ? (-named.offsetHeight * passed) / 100
    : named.matches(".finding, .undelivered") ? Math.max(0, pane.clientHeight * 0.7 - named.offsetHeight)
    : (named.parentNode.querySelector(".turn")?.offsetHeight ?? 0) + 6;
  pane.scrollTop = target ? pane.scrollTop + fromTop(target) - above : 0;
  placedAt = pane.scrollTop;
  request.onMove({ ...place });
}

function moveTo(changes) {
  Object.assign(place, NOWHERE, changes);
  showPlace();
}

// Goes on from the current fault or disruption, or else from what is on screen.
function step(key, selector, by) {
  const all = drawn.loaded ? inView(selector) : [];
  if (!all.length) return;
  const from = place[key] ? place[key] - 1 : all.filter((node) => fromTop(node) < 0).length - (by > 0);
  moveTo({ [key]: String(((from + by + all.length) % all.length) + 1) });
}

const STEPS = { n: ["fault", ".finding", 1], p: ["fault", ".finding", -1], d: ["disruption", ".disruption", 1] };

// The address follows the reader's own scrolling, once it pauses: browsers limit how often an address may change.
let scrollPause;
pane.onscroll = () => {
  clearTimeout(scrollPause);
  scrollPause = setTimeout(noteScrolling, 100);
};

function noteScrolling() {
  if (!drawn?.loaded || pane.scrollTop === placedAt) return;
  placedAt = null;
  const fault = inView(".finding")[place.fault - 1];
  if (fault && isOnScreen(fault)) return;
  const open = inView(".disruption").find((node) => node.querySelector(".comparison[open]") && isOnScreen(node));
  place = { ...placeAtTop(), disruption: open ? numberOf(open, ".disruption") : "" };
  mark(open ?? inView(".turn").find((turn) => turn.value === place.turn));
  request.onMove({ ...place });
}

pane.onclick = ({ target }) => {
  if (target.matches(".turn")) return moveTo({ turn: target.value, side: sideOf(target) });
  if (!target.matches(".comparison > summary")) return;
  const [disruption, isOpening] = [target.closest(".disruption"), !target.parentNode.open];
  place.side = sideOf(disruption);
  place = isOpening ? { ...place, ...NOWHERE, turn: turnOf(disruption), disruption: numberOf(disruption, ".disruption") } : placeAtTop();
  showSide();
  mark(isOpening ? disruption : null);
  request.onMove({ ...place });
};

byId("previous-fault").onclick = () => step(...STEPS.p);
byId("next-fault").onclick = () => step(...STEPS.n);
byId("next-disruption").onclick = () => step(...STEPS.d);
byId("other-side").onclick = () => {
  // Until the reader scrolls, the place stays as it was named, so that switching back returns to it.
  const isUnmoved = pane.scrollTop === placedAt && !place.fault;
  const row = inView(".disruption")[place.disruption - 1]?.closest(".sides");
  place = { ...(isUnmoved ? place : placeAtTop()), side: place.side ? "" : "beside" };
  const same = inView(".disruption").find((node) => row?.contains(node));
  place.disruption = same ? numberOf(same, ".disruption") : "";
  showPlace();
};
byId("close").onclick = () => request.onClose();
dialog.onclose = () => !dialog.open && request?.onClose();
dialog.onkeydown = (event) => {
  if (!Object.hasOwn(STEPS, event.key) || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
  step(...STEPS[event.key]);
  focusCurrent();
};
dialog.onclick = (event) => {
  const box = dialog.getBoundingClientRect();
  if (event.target === dialog && (event.clientX < box.left || event.clientX > box.right)) request.onClose();
};
