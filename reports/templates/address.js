"use strict";
// The address after "#" is the page's whole state. Controls only change the address, and the page is drawn from it.

const data = JSON.parse(document.getElementById("data").textContent);

const TAB_KEYS = ["form", "setting", "control"];
const FILTER_KEYS = ["compare", "against", "show", "finding", "search", "rows"];
const SESSION_KEYS = ["session", "arm", "epoch", "seed", "beside", "side", "turn", "fault", "disruption", "at"];
const KEYS = [...TAB_KEYS, ...FILTER_KEYS, ...SESSION_KEYS];

const blank = (keys) => Object.fromEntries(keys.map((key) => [key, ""]));
let view = blank(KEYS);
let unknownParts = [];

function address() {
  return `#${new URLSearchParams(KEYS.filter((key) => view[key]).map((key) => [key, view[key]]))}`;
}

// What an address names and this report lacks is dropped from it, and the reader is told.
function keepIf(known, key) {
  if (view[key] && !known) unknownParts.push(`${key} “${view[key]}”`);
  if (!known) view[key] = "";
}

function draw() {
  unknownParts = [];
  drawSessions();
  drawTimeline();
  const notice = `This report has no ${unknownParts.join(" and no ")}, so that part of the link was left out.`;
  for (const each of document.querySelectorAll(".unknown")) {
    Object.assign(each, { hidden: !unknownParts.length, textContent: notice });
  }
}

// Changes the address of what is on screen already, with no new step in the history.
function note(changes) {
  Object.assign(view, changes);
  history.replaceState(null, "", address());
}

function go(changes, { replace = false } = {}) {
  const before = address();
  Object.assign(view, changes);
  draw();
  if (address() !== before) history[replace ? "replaceState" : "pushState"](null, "", address());
}

function viewAt(hash) {
  const given = new URLSearchParams(hash.slice(1));
  return Object.fromEntries(KEYS.map((key) => [key, given.get(key) ?? ""]));
}

function followAddress() {
  view = viewAt(location.hash);
  draw();
  if (location.hash) note({});
  if (unknownParts.length) byId("sessions").scrollIntoView();
}

function start() {
  addEventListener("popstate", followAddress);
  // An ordinary link within the page would replace the state.
  document.addEventListener("click", (event) => {
    const link = event.target.closest('a[href^="#"]');
    if (!link || event.defaultPrevented) return;
    event.preventDefault();
    if (link.matches(".view")) go(viewAt(link.hash));
    const target = byId(link.matches(".view") ? "sessions" : link.hash.slice(1));
    target?.focus({ preventScroll: true });
    target?.scrollIntoView();
  });
  followAddress();
  if (view.session || FILTER_KEYS.some((key) => view[key])) byId("sessions").scrollIntoView();
}
