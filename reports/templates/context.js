// What the agent had in view at a disruption: the facts, each message before and after, and the exact request.

const SOURCES = {
  system: "System message",
  user: "User",
  reply: "Agent",
  result: "Tool result",
  prompt: "The host's prompt",
  summary: "Summary",
  restored: "Restored text",
  nudge: "Nudge",
  stamp: "The host's line",
  host: "The host's text",
  harness: "followthrough's line",
};
const FACT_STATES = { present: "✓ present", lost: "✗ lost", unknown: "? unknown" };
const LONGEST_OPEN_TEXT = 4000;
const LONGEST_EXCERPT = 200;
const MOST_UNFOLDED = 12;
const MOST_FACTS_LISTED = 5;

const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

// Its content is drawn when it is first opened, since a long session has thousands of messages in its contexts.
function fold(className, heading, content) {
  const details = element("details", { className }, element("summary", {}, ...heading));
  details.fill = () => details.children.length === 1 && details.append(element("div", {}, ...content()));
  details.firstChild.onclick = details.ontoggle = () => void details.fill();
  return details;
}

function unfold(details) {
  details.fill();
  details.open = true;
}

// A stretch of a text with its `words` marked, and a button that shows the rest.
function clipped(text, length = LONGEST_OPEN_TEXT, words = [], start = 0) {
  const node = element("bdi", {}, start ? "…" : "", ...marked(text, words, start, Math.min(text.length, start + length)));
  if (text.length > length) {
    node.className = length < LONGEST_OPEN_TEXT ? "excerpt" : "";
    const onclick = () => node.replaceWith(clipped(text, Infinity, words));
    const all = element("button", { className: "link", onclick }, `Show all ${counted(text.length, "character")}`);
    node.append(start + length < text.length ? "…" : "", all);
  }
  return node;
}

// Finds the words of the facts. The graders match with whitespace collapsed, so here any run of it is a space.
function wordFinders(facts) {
  return facts
    .flatMap((fact) => fact.patterns.map((source) => ({ fact, source: source.replaceAll("\\ ", "\\s+") })))
    .map(({ fact, source }) => ({ fact, pattern: new RegExp(source, "gi") }));
}

function wordsIn(text, finders) {
  return finders
    .flatMap(({ fact, pattern }) => [...text.matchAll(pattern)].map((match) => ({ fact, start: match.index, end: match.index + match[0].length })))
    .sort((a, b) => a.start - b.start || b.end - a.end);
}

// Where words overlap, as a fact's do within the goal's, the shorter ones give their colour to that stretch.
function marked(text, words, from, to) {
  const within = words.flatMap(({ start, end }) => [start, end]).filter((edge) => from < edge && edge < to);
  const edges = [...new Set([from, to, ...within])].sort((a, b) => a - b);
  return edges.slice(1).map((end, at) => {
    const piece = text.slice(edges[at], end);
    const fact = words.findLast((word) => word.start <= edges[at] && end <= word.end)?.fact;
    return fact ? element("mark", { className: fact.state, title: fact.name }, piece) : piece;
  });
}

function drawMessage({ message, status, remark }, finders) {
  const isNew = status === "added" && !["system", "user"].includes(message.source);
  const length = isNew || message.text.length < 1.5 * LONGEST_EXCERPT ? LONGEST_OPEN_TEXT : LONGEST_EXCERPT;
  // An excerpt shows the first word that was lost, or else the first of any fact.
  const words = wordsIn(message.text, finders);
  const word = words.find(({ fact }) => fact.state === "lost") ?? words[0];
  const start = !isNew && word?.end > length ? Math.max(0, word.start - length / 4) : 0;
  const turn = ["user", "reply", "result", "prompt"].includes(message.source) ? `, turn ${message.turn}` : "";
  return element(
    "div",
    { className: `message ${status} from-${message.source}` },
    element("div", { className: "about" }, element("b", {}, status), ` ${SOURCES[message.source]}${turn}`),
    message.call ? element("code", {}, clipped(message.call, LONGEST_EXCERPT, wordsIn(message.call, finders))) : "",
    clipped(message.text, length, words, start),
    remark ? element("small", {}, remark) : "",
  );
}

// In a long list, these stay in view: the ends, what is new, where a run begins, and the first to name each fact.
function standingOut(entries, finders) {
  const starts = [...entries.keys()].filter((at) => entries[at].status !== entries[at - 1]?.status);
  const firstOfKind = (at) => entries.findIndex(({ status }) => status === entries[at].status) === at;
  const names = ({ message }, pattern) => `${message.call} ${message.text}`.search(pattern) >= 0;
  return new Set([
    entries.length - 1,
    ...(starts.length <= MOST_UNFOLDED ? starts : starts.filter(firstOfKind)),
    ...[...entries.keys()].filter((at) => entries[at].status === "added").slice(0, MOST_UNFOLDED),
    ...finders.map(({ pattern }) => entries.findIndex((entry) => names(entry, pattern))),
  ]);
}

function drawMessages(all, finders) {
  const entries = all.filter(({ message }) => message.source !== "stamp");
  const draw = (some) => some.map((entry) => drawMessage(entry, finders));
  if (entries.length <= MOST_UNFOLDED) return draw(entries);
  const nodes = [];
  let from = 0;
  for (const at of [...standingOut(entries, finders)].filter((each) => each >= 0).sort((a, b) => a - b)) {
    const between = entries.slice(from, at);
    const kinds = [...Map.groupBy(between, ({ status }) => status)];
    const what = kinds.map(([status, some]) => (kinds.length > 1 ? `${some.length} ${status}` : `all ${status}`));
    const heading = `${counted(between.length, "more message")}: ${what.join(", ")}`;
    nodes.push(...(between.length > 2 ? [fold("run", [heading], () => draw(between))] : draw(between)), ...draw([entries[at]]));
    from = at + 1;
  }
  return nodes;
}

function drawComparison({ before, fates, after, origins }, finders) {
  const added = after.filter((message, at) => origins[at] < 0 && ["summary", "nudge", "restored"].includes(message.source));
  const earlier = before.map((message, at) => {
    const isGone = ["summarised", "dropped"].includes(fates[at]) && message.text.length >= 24;
    const copy = isGone && added.find(({ text }) => text.includes(message.text));
    return { message, status: fates[at], remark: copy && `The ${SOURCES[copy.source].toLowerCase()} repeats it word for word.` };
  });
  const later = after.map((message, at) => ({ message, status: fates[origins[at]] ?? "added" }));
  const column = (className, title, entries) => element("div", { className }, element("h4", {}, title), ...drawMessages(entries, finders));
  return [column("before", "Before: the earlier messages", earlier), column("after", "After: what the agent had in view", later)];
}

function drawRequest({ after }) {
  const about = "This is the whole text of the request, as the host sent it. Each call stands above its result. The log also has the tools' definitions, which “inspect view” shows.";
  const part = ({ source, call, text }) => [
    element("div", { className: "about" }, SOURCES[source], call ? element("code", {}, ` ${call}`) : ""),
    element("pre", {}, text),
  ];
  return [element("p", { className: "muted" }, about), ...after.flatMap(part)];
}

function drawFacts(facts) {
  const draw = ({ state, name, remark }) => element(
    "li",
    { className: state },
    element("b", {}, FACT_STATES[state]),
    element("span", {}, element("bdi", {}, /[.!?…]$/.test(name) ? name : `${name}.`), " ", element("span", { className: "muted" }, remark)),
  );
  const list = (some) => element("ul", { className: "facts" }, ...some.map(draw));
  if (facts.length <= MOST_FACTS_LISTED) return [list(facts)];
  const [present, others] = [true, false].map((is) => facts.filter((fact) => (fact.state === "present") === is));
  const heading = `${present.length} of ${facts.length} facts are present`;
  return [list(others), ...(present.length ? [fold("present-facts", [heading], () => [list(present)])] : [])];
}

// What follows a disruption's label. `context` may be just a sentence that says why there is nothing to show.
function drawContext(context) {
  const sentence = element("p", {}, context.sentence);
  if (!context.after) return [sentence];
  const fates = context.fates.filter((_, at) => context.before[at].source !== "stamp");
  const shares = [...Map.groupBy(fates, (fate) => fate)].map(([fate, some]) => {
    return element("i", { className: fate, title: `${some.length} ${fate}`, style: `flex-grow: ${some.length}` });
  });
  return [
    sentence,
    element("div", { className: "shares", ariaHidden: true }, ...shares),
    ...drawFacts(context.facts),
    fold("request", ["The exact request that followed"], () => drawRequest(context)),
    fold("comparison", ["The context before and after"], () => drawComparison(context, wordFinders(context.facts))),
  ];
}
