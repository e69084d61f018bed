// Two sessions of one sample as rows, side by side. Text only ever enters the page as text nodes.

const timelineFiles = {};
const LONGEST_OPEN_RESULT = 240;
const DIFF_LINES = { "+": "added", "-": "removed", " ": "", "@": "", "(": "" };

async function loadTimeline([file, place]) {
  const name = data.files[file];
  if (!timelineFiles[name]) {
    await new Promise((onload, onerror) => {
      document.head.append(element("script", { src: `${data.folder}/${name}.js`, onload, onerror }));
    });
  }
  const { items, sessions } = timelineFiles[name];
  const { tests, rows } = sessions[place];
  return { tests, rows: rows.map((row) => ({ ...row, items: row.items.map((number) => items[number]) })) };
}

function drawItem([kind, label, text]) {
  const className = `item ${kind}`;
  if (kind.startsWith("diff")) {
    const lines = text.split("\n").map((line) => element("div", { className: DIFF_LINES[line[0]] ?? "file" }, line));
    return element("details", { className, open: kind.endsWith("open") }, element("summary", {}, label), ...lines);
  }
  if (kind === "context" || (kind.startsWith("call") && text.length > LONGEST_OPEN_RESULT)) {
    return element("details", { className }, element("summary", {}, label), text);
  }
  return element("div", { className }, element("b", {}, label), " ", element("bdi", {}, text));
}

// Each mark of a probe links to its others: where the item was given, the summary that dropped it, and the call.
function linkProbes(side) {
  const marks = side.filter((item) => /\bprobe-\d+/.test(item.className));
  const probeOf = (item) => item.className.match(/\bprobe-\d+/)[0];
  for (const item of marks) {
    const others = marks.filter((other) => other !== item && probeOf(other) === probeOf(item));
    item.append(...others.map((other) => {
      const name = other.matches(".given") ? "where it was given" : other.matches(".dropped") ? "the summary that dropped it" : "the outcome";
      return element("button", { className: "probe-link", onclick: () => showProbeMark(other, side) }, name);
    }));
  }
}

function showProbeMark(item, side) {
  if (item.matches(".dropped")) {
    const summary = side.slice(side.indexOf(item)).find((each) => each.matches("details.context"));
    if (summary) summary.open = true;
  }
  item.tabIndex = -1;
  item.focus({ preventScroll: true });
  item.scrollIntoView({ block: "center" });
}

function drawSide(row) {
  const heading = row?.turn ? [element("button", { className: "turn", value: row.turn }, `Turn ${row.turn}`)] : [];
  return element("div", {}, ...heading, ...(row?.items ?? []).map(drawItem));
}

// What two sessions did at the same cue of the script stands in one row.
function drawRows(timelines) {
  const cues = new Map();
  timelines.forEach((timeline, side) => {
    for (const row of timeline?.rows ?? []) {
      const key = row.at.join();
      if (!cues.has(key)) cues.set(key, { at: row.at, sides: timelines.map(() => null) });
      cues.get(key).sides[side] = row;
    }
  });
  const rows = [...cues.values()]
    .sort((a, b) => a.at[0] - b.at[0] || a.at[1] - b.at[1])
    .map((cue) => element("div", { className: "sides" }, ...cue.sides.map(drawSide)));
  timelines.forEach((_, side) => linkProbes(rows.flatMap((row) => [...row.children[side].children])));
  return rows;
}
