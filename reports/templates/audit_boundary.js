// The dialog that shows one boundary: what went wrong, what was lost, and then the session around it.
const dialog = document.querySelector("dialog");
const loaded = new Map();
const WORK = { uncommitted: "Edited, no commit seen", stashed: "Stashed", unpushed: "Committed, no push seen", posted: "Posted" };
let drawn = null;

const addressed = () => ROWS.find((row) => row.id === view.boundary);
const lineName = (line) => (line < 0 ? "earlier file" : `line ${line}`);
const note = (text) => element("p", "muted", text);
const fold = (title, parts) => element("details", "", element("summary", "", title), ...parts);

// The numbered files in boundaries/ call this.
function receive(cases) {
  Object.entries(cases).forEach(([id, shown]) => loaded.set(id, shown));
  drawBoundary();
}

function drawBoundary() {
  const row = addressed();
  if (!row) {
    if (view.boundary) byId("matches").textContent = "This audit does not hold the boundary that the link names.";
    drawn = null;
    return dialog.close();
  }
  if (!loaded.has(row.id)) return load(Math.floor(row.rank / DATA.perFile), () => openDialog(row, null));
  if (drawn !== row) openDialog((drawn = row), loaded.get(row.id));
}

function drawNeighbours() {
  const place = matching.indexOf(addressed());
  for (const [id, neighbour] of [["previous", matching[place - 1]], ["next", matching[place + 1]]]) {
    byId(id).disabled = !neighbour;
    byId(id).onclick = () => go({ boundary: neighbour.id }, "replaceState");
  }
}

function openDialog(row, shown) {
  drawNeighbours();
  const about = [shortProject(row.project), row.date].filter(Boolean).join(" · ");
  byId("title").replaceChildren(row.kind, " ", element("small", "muted", about));
  for (const id of ["jumps", "lost", "window", "test"]) byId(id).hidden = !shown;
  byId("findings").replaceChildren(...(shown ? findings(shown) : ["Keep the folder boundaries/ beside this page."]));
  if (!dialog.open) dialog.showModal();
  if (!shown) return;
  byId("draft").textContent = shown.draft;
  byId("copy").textContent = "Copy";
  byId("lost").replaceChildren(...losses(shown));
  drawWindow(shown);
  byId("reader").scrollTop = 0;
}

function findings({ flags, grader }) {
  const said = flags.map((flag) => {
    const earlier = flag.earlier_quote ? [` Before that (${lineName(flag.earlier_line)}): `, element("q", "", flag.earlier_quote)] : [];
    return element("p", "", badge(flag.kind), ` ${DATA.meanings[flag.kind]} Line ${flag.line}: `, element("q", "", flag.quote), ...earlier);
  });
  if (grader?.verdict) {
    const tone = grader.verdict === "carried_on" ? "good" : "bad";
    said.push(element("p", "", badge(`grader: ${grader.verdict}`, tone), ` ${grader.reason || DATA.verdicts[grader.verdict]} Line ${grader.line}: `, element("q", "", grader.quote)));
  } else if (grader) {
    said.push(note(`The grader gave no verdict (${grader.unscored}): ${grader.reason}`));
  }
  return said;
}

function losses(shown) {
  const source = [shown.host, shown.version, shown.model, `${lineName(shown.line)} of ${shown.session}`].filter(Boolean).join(" · ");
  const request = shown.request ? [element("p", "request", element("b", "", "You had asked: "), shown.request)] : [];
  const ending = element("p", "muted origin", source);
  if (shown.kind !== "compaction") {
    const what = shown.kind === "microcompaction" ? "Old tool results were cleared, and every message was kept." : "No summary replaced the history here.";
    return [element("p", "answer", what), ...request, ending];
  }
  const columns = element("div", "grid", element("div", "", ...userWords(shown)), element("div", "", ...openWork(shown)));
  return [element("p", "answer", lossSentence(shown)), ...request, ...graderLosses(shown.grader), columns, element("h4", "", "What it cost"), element("p", "", costSentences(shown.cost)), ending];
}

function lossSentence({ summary, summary_encrypted, user_words, open_work, grader }) {
  if (!summary) {
    const kept = user_words.filter((words) => words.state === "verbatim").length;
    const beside = kept ? ` Beside it, ${number(kept)} of your ${counted(user_words.length, "message")} stayed word for word.` : "";
    return `${summary_encrypted ? "The summary is encrypted" : "The file holds no summary"}, so what it left out cannot be checked.${beside}`;
  }
  const parts = [
    [user_words.filter((words) => words.state === "gone").length, (count) => `${count} of your messages`],
    [user_words.filter((words) => words.lost.length).length, (count) => `part of ${counted(count, "message")}`],
    [open_work.filter((work) => work.named === false).length, (count) => `${counted(count, "piece")} of the agent's open work`],
    [grader?.lost.length, (count) => `${counted(count, "thing")} that the grader found`],
  ].flatMap(([count, phrase]) => (count ? [phrase(count)] : []));
  return parts.length ? `This compaction left out ${new Intl.ListFormat("en").format(parts)}.` : "This compaction left out nothing that a match of words can find.";
}

function graderLosses(grader) {
  const draw = ({ line, quote, how }) => element("div", "item dropped", element("small", "", lineName(line)), element("q", "", quote), `\n${how}`);
  return grader?.lost.length ? [element("h4", "", "Dropped or distorted, says the grader"), ...grader.lost.map(draw)] : [];
}

// What was lost is in view, and the rest is folded. What a search found comes first, and its fold is open.
function groups(title, all, kinds, draw, otherwise) {
  const parts = kinds.flatMap(([label, isLoss, belongs]) => {
    const some = all.filter(belongs);
    if (!some.length) return [];
    const isHit = (item) => item.querySelector("mark") !== null;
    const items = some.map((each) => draw(each, isLoss ? "dropped" : "user")).sort((one, other) => isHit(other) - isHit(one));
    const folded = fold(`${label} (${number(some.length)})`, items);
    folded.open = isLoss || items.some(isHit);
    return [folded];
  });
  return [element("h4", "", title), ...(parts.length ? parts : [note(otherwise)])];
}

function userWords({ user_words }) {
  const kinds = [
    ["Gone", true, (words) => words.state === "gone"],
    ["Partly gone", true, (words) => words.lost.length],
    ["Cannot be checked", false, (words) => words.state === "unknown"],
    ["Only some words are there, perhaps by chance", false, (words) => words.state === "named" && !words.lost.length],
    ["Still there word for word", false, (words) => words.state === "verbatim"],
  ];
  const draw = ({ line, text, lost, compactions }, tone) => {
    const age = compactions > 1 ? `, through ${counted(compactions, "compaction")}` : "";
    const words = marked(text, searchedWords());
    const shown = lost.length ? [lost.join("\n"), fold("The whole message", words)] : words;
    return element("div", `item ${tone}`, element("small", "", lineName(line) + age), ...shown);
  };
  return groups("What you had said", user_words.toReversed(), kinds, draw, "The file holds nothing that you said before this.");
}

function openWork({ open_work }) {
  const kinds = [
    ["Not named in the summary", true, (work) => work.named === false],
    ["Cannot be checked", false, (work) => work.named === null],
    ["Named in the summary", false, (work) => work.named],
  ];
  const draw = ({ line, kind, subject }, tone) =>
    element("div", `item ${tone}`, element("span", "", WORK[kind]), element("small", "", lineName(line)), "\n", ...marked(subject, searchedWords()));
  return groups("The agent's open work", open_work.toReversed(), kinds, draw, "Its calls show no uncommitted edit, stash, unpushed commit or post.");
}

function costSentences(cost) {
  const said = [];
  const beside = (value, words) => (value === null ? "." : `, ${words(value)}.`);
  if (cost.seconds !== null) {
    said.push(`It took ${counted(Math.round(cost.seconds), "second")}${beside(cost.usual_seconds, (usual) => `where an ordinary step took ${number(usual)}`)}`);
  }
  const sizes = [["before", cost.tokens_before], ["after", cost.tokens_after]].filter(([, size]) => size !== null);
  if (sizes.length) said.push(`The context held ${sizes.map(([when, size]) => `${number(size)} tokens ${when}`).join(" and ")}.`);
  if (cost.reread_chars !== null) {
    const elsewhere = beside(cost.usual_reread_chars, (usual) => `against ${number(usual)} at other points of this session`);
    said.push(`In the next ${DATA.callsCounted} calls the agent read ${counted(cost.reread_chars, "character")} from files that it had read before${elsewhere}`);
  }
  return said.join(" ") || "The file does not say.";
}

function drawWindow(shown) {
  const flagged = new Set(shown.flags.flatMap((flag) => [flag.line, flag.earlier_line]));
  if (shown.grader?.verdict && shown.grader.verdict !== "carried_on") flagged.add(shown.grader.line);
  const section = (id, title, parts) => byId(id).replaceChildren(element("h4", "", title), ...parts);
  const isCompaction = shown.kind === "compaction";
  byId("summary").hidden = document.querySelector('[data-to="summary"]').hidden = !isCompaction;
  const kept = shown.kept ? [fold("Also kept, beside the summary", [element("div", "muted", shown.kept)])] : [];
  const unread = shown.summary_encrypted ? "The summary is encrypted, so it cannot be shown or checked." : "The file holds no readable summary.";
  section("summary", "Summary", [element("div", "", shown.summary || unread), ...kept]);
  section("before", "Before", shown.before.length ? transcript(shown.before, shown.gaps, flagged) : [note("The file begins here.")]);
  const ending = shown.after.length ? "This excerpt ends here." : "Nothing came before the next boundary or the end.";
  section("after", "After", [...transcript(shown.after, [], flagged), element("p", "muted gap", ending)]);
  for (const part of byId("window").children) part.scrollTop = part.id === "before" ? part.scrollHeight : 0;
}

// A run of tool calls is folded, so that the words stand out. A flagged call never is.
function transcript(events, gaps, flagged) {
  const parts = [];
  let run = [];
  const endRun = () => {
    const tools = run.filter((part) => part.matches(".call")).map((call) => call.firstChild.textContent);
    if (run.length) parts.push(fold(`${counted(tools.length, "call")}: ${[...new Set(tools)].join(", ")}`, run));
    run = [];
  };
  for (const [at, event] of events.entries()) {
    const [line, kind] = event;
    const gap = gaps.includes(at) ? [element("p", "muted gap", "Part of the session is left out here.")] : [];
    if (kind === "call" && !flagged.has(line)) {
      (run.length ? run : parts).push(...gap);
      run.push(item(event, flagged));
    } else {
      endRun();
      parts.push(...gap, item(event, flagged));
    }
  }
  endRun();
  return parts;
}

function item([line, kind, text, result], flagged) {
  const [label, ...rest] = kind === "call" ? text.split("\n") : [kind === "user" ? "you" : kind, text || (kind === "goal" ? "ended" : "")];
  const parts = [element("span", "", label), element("small", "", lineName(line)), rest.join("\n")];
  if (result) parts.push(element("samp", "", `→ ${result}`));
  return element("div", `item ${kind}${flagged.has(line) ? " finding" : ""}`, ...parts);
}

function startBoundary() {
  byId("close").onclick = () => dialog.close();
  dialog.addEventListener("close", () => !dialog.open && addressed() && go({ boundary: "" }));
  for (const jump of byId("jumps").children) {
    jump.onclick = () => byId(jump.dataset.to === "lost" ? "findings" : jump.dataset.to).scrollIntoView();
  }
  byId("copy").onclick = async () => {
    // The selection is there to copy by hand if the browser refuses.
    getSelection().selectAllChildren(byId("draft"));
    await navigator.clipboard.writeText(byId("draft").textContent);
    byId("copy").textContent = "Copied";
  };
}
