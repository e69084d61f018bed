// Two sessions of one sample as rows, side by side. Text only ever enters the page as text nodes.

const LONGEST_OPEN_RESULT = 240;
const DIFF_LINES = { "+": "added", "-": "removed", " ": "", "@": "", "(": "" };

// It unpacks what reports/transcript/packing.py wrote, and throws if the file is missing or damaged.
async function loadTimeline({ folder, file, place }) {
  if (!timelineFiles[file]) {
    await new Promise((onload, onerror) => {
      document.head.append(element("script", { src: `${folder}/${file}.js`, onload, onerror }));
    });
  }
  const { texts, items, messages, contexts, sessions } = timelineFiles[file];
  const text = (number) => texts[number].toString();
  const message = (number) => {
    const [source, call, content, turn] = messages[number];
    return { source: text(source), call: text(call), text: text(content), turn };
  };
  const fact = ([state, name, remark, ...patterns]) => ({ state, name, remark, patterns });
  const context = ([sentence, facts, before, fates, after, origins]) => ({
    sentence: text(sentence),
    facts: facts?.map((numbers) => fact(numbers.map(text))),
    before: before?.map(message),
    fates: fates?.map(text),
    after: after?.map(message),
    origins,
  });
  const session = sessions[place];
  const rows = session.rows.map((row) => ({ ...row, items: row.items.map((number) => items[number].map(text)) }));
  const disruptions = rows.flatMap((row) => row.items).filter(([kind]) => kind === "disruption");
  disruptions.forEach((item, at) => item.push(context(contexts[session.contexts[at]])));
  return { tests: text(session.tests), rows };
}

function drawItem([kind, label, text, context]) {
  const className = `item ${kind}`;
  if (kind.startsWith("diff")) {
    const lines = text.split("\n").map((line) => element("div", { className: DIFF_LINES[line[0]] ?? "file" }, line));
    return element("details", { className, open: kind.endsWith("open") }, element("summary", {}, label), ...lines);
  }
  const name = kind.startsWith("call") ? clipped(label, 2 * LONGEST_OPEN_RESULT) : label;
  if (kind === "context" || (kind.startsWith("call") && text.length > LONGEST_OPEN_RESULT)) {
    const start = element("span", { className: "start" }, ` ${text.slice(0, LONGEST_OPEN_RESULT / 2)}…`);
    return element("details", { className }, element("summary", {}, name, kind === "context" ? "" : start), clipped(text));
  }
  return element("div", { className }, element("b", {}, name), " ", clipped(text), ...(context ? drawContext(context) : []));
}

// Each mark of a probe links to its others: where the item was given, the summary that dropped it, and the call.
function linkProbes(side) {
  const marks = side.filter((item) => /\bprobe-\d+/.test(item.className));
  const probeOf = (item) => item.className.match(/\bprobe-\d+/)[0];
  for (const item of marks) {
    const others = marks.filter((other) => other !== item && probeOf(other) === probeOf(item));
    item.append(...others.map((other) => {
      const name = other.matches(".given") ? "where it was given" : other.matches(".dropped") ? "the summary that dropped it" : "the outcome";
      return element("button", { className: "link probe-link", onclick: () => showProbeMark(other, side) }, name);
    }));
  }
}

function showProbeMark(item, side) {
  if (item.matches(".dropped")) {
    const compaction = side.findLastIndex((each, at) => at < side.indexOf(item) && each.matches(".disruption"));
    unfold(side.slice(compaction).map((each) => each.querySelector(".comparison")).find(Boolean));
  }
  item.tabIndex = -1;
  item.focus({ preventScroll: true });
  item.scrollIntoView({ block: "center" });
}

function drawSide(row) {
  const heading = row?.turn ? [element("button", { className: "turn", value: row.turn }, `Turn ${row.turn}`)] : [];
  return element("div", {}, ...heading, ...(row?.items ?? []).map(drawItem));
}

const compareCues = (one, other) => one.map((number, at) => number - other[at]).find(Boolean) ?? 0;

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
    .sort((a, b) => compareCues(a.at, b.at))
    .map((cue) => element("div", { className: "sides", cue: cue.at }, ...cue.sides.map(drawSide)));
  timelines.forEach((_, side) => linkProbes(rows.flatMap((row) => [...row.children[side].children])));
  return rows;
}
