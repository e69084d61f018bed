// Opens the session that the report's address names, beside another arm's or its control.

const CONTROL = "undisturbed control";
const NOTHING = "nothing";
let opened = null;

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

function counterpart(cell, session) {
  const ofEpoch = cell.filter((each) => each.epoch === session.epoch);
  return ofEpoch.find((each) => each.seed === session.seed) ?? ofEpoch[0] ?? cell[0];
}

// The sessions of the same sample in the arm's control, which is in a group of its own.
function controlCell(row, arm) {
  const [setting, name] = group.controls[arm] ?? [];
  const within = data.groups.find((each) => each.form === group.form && each.setting === setting && each.fullNames.includes(name));
  return within?.rows.filter((each) => each.sample === row.sample).flatMap((each) => each.cells[armIn(within, name)]) ?? [];
}

function sideFor(name, session) {
  if (!session) return { name, absent: "This arm did not play this version of the scenario." };
  const [file, place] = session.place ?? [];
  return { name, outcome: outcome(session), source: session.place && { folder: data.folder, file: data.files[file], place } };
}

// What may stand beside an arm, by its value in the address. The arm itself is not among them.
function partners({ row, arm, session }) {
  const all = new Map(group.arms.map((label, at) => [label, sideFor(group.names[at], counterpart(row.cells[at], session))]));
  all.delete(group.arms[arm]);
  const control = counterpart(controlCell(row, arm), session);
  if (control) all.set(CONTROL, sideFor(CONTROL, control));
  return all;
}

function drawTimeline() {
  const found = view.session && addressedSession();
  if (!found) return closeTimeline();
  const { row, arm, session } = (opened = found);
  const others = partners(found);
  if (view.beside === CONTROL && !others.has(CONTROL)) {
    unknownParts.push("control of this session");
    view.beside = "";
  }
  if (view.beside !== NOTHING && !others.has(view.beside)) {
    const named = group.arms[armAt("beside")];
    view.beside = [named, group.arms[usualPartner(row, arm)], CONTROL].find((label) => others.has(label)) ?? "";
  }
  Object.assign(view, sessionView(row, arm, session));
  const details = ["epoch", "seed"].filter((key) => view[key]).map((key) => `, ${key} ${view[key]}`);
  const own = { value: view.arm, choices: group.arms.map((label, at) => [label, group.names[at]]), onChoose: chooseArm };
  const beside = {
    value: view.beside,
    choices: [...[...others].map(([label, { name }]) => [label, name]), [NOTHING, "Nothing beside it"]],
    onChoose: (label, place) => go({ ...place, beside: label, disruption: "" }),
  };
  transcripts.show({
    title: view.session + details.join(""),
    footnote: byId("source")?.textContent,
    sides: [{ ...sideFor(group.names[arm], session), ...own }, { ...others.get(view.beside), ...beside }],
    place: view,
    finding: view.finding,
    onMove: (place) => {
      Object.assign(view, place);
      // After `go` has made its step in the history.
      queueMicrotask(() => note({}));
    },
    onClose: () => go({ session: "" }),
  });
}

// Choosing the arm that stands beside this one swaps the two.
function chooseArm(label, place) {
  const arm = group.arms.indexOf(label);
  const session = counterpart(opened.row.cells[arm], opened.session);
  const beside = view.beside === label ? view.arm : view.beside;
  go({ ...place, ...(session ? sessionView(opened.row, arm, session) : { arm: label }), beside });
}

function closeTimeline() {
  Object.assign(view, blank(SESSION_KEYS));
  if (!opened) return;
  const { row, session } = opened;
  opened = null;
  transcripts.hide();
  // After the address of the closed view is in the history.
  queueMicrotask(() => focusInTable(row, session));
}
