"use strict";
// Two arms' sessions of one sample, side by side. Text only ever enters the page as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const timelineFiles = {};
const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function readSession([epoch, passed, why, judged, disagrees, place]) {
  return { epoch, passed, why, judged, disagrees, place };
}

function outcome(session, tag = "span") {
  const why = session.why.replaceAll(",", ", ");
  const [tone, text] = session.passed === null ? ["warn", `unscored: ${why}`]
    : session.passed ? ["good", "✓ pass"] : ["bad", `✗ ${why || "fail"}`];
  const judged = session.judged ? ` (judge: ${session.judged.replaceAll(",", ", ")})` : "";
  return element(tag, { className: `session ${tone}` }, text + judged);
}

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
  if (kind === "context" || (kind.startsWith("call") && text.length > 240)) {
    return element("details", { className }, element("summary", {}, label), text);
  }
  return element("div", { className }, element("b", {}, label), element("bdi", {}, text));
}

function drawRows(timelines) {
  const cues = new Map();
  timelines.forEach((timeline, side) => {
    for (const row of timeline?.rows ?? []) {
      const key = row.at.join();
      if (!cues.has(key)) cues.set(key, { at: row.at, sides: timelines.map(() => null) });
      cues.get(key).sides[side] = row;
    }
  });
  const drawSide = (row) => {
    const heading = row?.turn ? [element("div", { className: "turn" }, `Turn ${row.turn}`)] : [];
    return element("div", {}, ...heading, ...(row?.items ?? []).map(drawItem));
  };
  return [...cues.values()]
    .sort((a, b) => a.at[0] - b.at[0] || a.at[1] - b.at[1])
    .map((cue) => element("div", { className: "sides" }, ...cue.sides.map(drawSide)));
}

let latestOpening = 0;

async function openTimeline(group, row, arms, epoch) {
  const opening = ++latestOpening;
  const sessions = arms.map((arm) => row.cells[arm].find((each) => each.epoch === epoch) ?? row.cells[arm][0]);
  const headings = arms.map((arm, side) => {
    const choice = element("select", { ariaLabel: "Arm" }, ...group.arms.map((label, at) => new Option(label, at)));
    choice.value = arm;
    choice.onchange = () => openTimeline(group, row, arms.with(side, Number(choice.value)), epoch);
    return element("div", {}, choice, sessions[side] ? outcome(sessions[side]) : "not run on this content");
  });
  const repeated = row.cells.some((cell) => cell.length > 1);
  byId("timeline-title").textContent = row.sample + (repeated ? `, epoch ${epoch}` : "");
  byId("timeline-tests").textContent = "";
  byId("timeline-arms").replaceChildren(...headings);
  byId("timeline-rows").replaceChildren("Loading…");
  if (!byId("timeline").open) byId("timeline").showModal();

  const loads = await Promise.allSettled(sessions.map((each) => each?.place && loadTimeline(each.place)));
  const timelines = loads.map((load) => load.value);
  if (opening !== latestOpening) return;
  if (loads.some((load) => load.status === "rejected")) {
    byId("timeline-rows").replaceChildren(`Cannot load this timeline. Keep the ${data.folder} folder beside this page.`);
    return;
  }
  byId("timeline-tests").textContent = timelines.find(Boolean)?.tests ?? "";
  byId("timeline-rows").replaceChildren(...drawRows(timelines));
  byId("timeline-rows").scrollTop = 0;
  byId("timeline-rows").querySelector(".finding")?.scrollIntoView({ block: "center" });
}

byId("timeline").onclick = (event) => {
  const box = event.currentTarget.getBoundingClientRect();
  const outside = event.clientX < box.left || event.clientX > box.right;
  if (event.target === event.currentTarget && outside) event.currentTarget.close();
};
