// A published page outlives its build, and a dead job rebuilds nothing. So its age is judged while it is viewed.
function judgeAge() {
  const now = Date.now();
  const overdue = now >= Date.parse(byId("latest").dataset.staleFrom);
  for (const state of document.querySelectorAll(".state")) state.hidden = state.dataset.overdue !== String(overdue);
  document.title = `${document.querySelector(".state:not([hidden]) h1").textContent} · followthrough dashboard`;

  const marks = [...byId("night-row").children];
  const past = marks.filter((mark) => !(Date.parse(mark.dataset.shownFrom) > now)).slice(-byId("night-row").dataset.most);
  for (const mark of marks) {
    mark.hidden = !past.includes(mark);
    mark.classList.toggle("dated", (past.length - 1 - past.indexOf(mark)) % 5 === 0);
  }

  const hours = Math.max(0, Math.floor((now - Date.parse(byId("age").dateTime)) / 3_600_000));
  const [amount, unit] = hours < 48 ? [hours, "hour"] : [Math.floor(hours / 24), "day"];
  byId("age").textContent = ` (${new Intl.RelativeTimeFormat("en", { numeric: "auto" }).format(-amount, unit)})`;
}

const nightTip = element("div", { id: "night-tip", role: "tooltip", hidden: true });
byId("latest").append(nightTip);

function showNightTip({ target }) {
  nightTip.hidden = !target.matches(".mark");
  if (nightTip.hidden) return;
  nightTip.textContent = target.ariaLabel;
  const [mark, card] = [target, byId("latest")].map((node) => node.getBoundingClientRect());
  const left = mark.left + mark.width / 2 - card.left - nightTip.offsetWidth / 2;
  nightTip.style.left = `${Math.max(4, Math.min(left, card.width - nightTip.offsetWidth - 6))}px`;
  nightTip.style.bottom = `${card.bottom - mark.top + 6}px`;
}

for (const event of ["pointerover", "focusin"]) byId("night-row").addEventListener(event, showNightTip);
for (const event of ["pointerleave", "focusout"]) byId("night-row").addEventListener(event, () => (nightTip.hidden = true));

// The address after "#" names a part of the page, or a pair of transcripts and the place in them.
const comparisons = new Map(Object.entries(JSON.parse(byId("comparisons").textContent)));

function reveal(node) {
  for (let fold = node.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
}

function followAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const compare = given.get("compare");
  if (!comparisons.has(compare)) {
    transcripts.hide();
    const target = byId(location.hash.slice(1));
    if (target) reveal(target);
    return target?.scrollIntoView();
  }
  const named = transcripts.PLACE_KEYS.filter((key) => given.has(key));
  transcripts.show({
    ...comparisons.get(compare),
    back: "Back to the regression",
    place: named.length ? Object.fromEntries(named.map((key) => [key, given.get(key)])) : { side: "beside" },
    onMove(place) {
      const parts = Object.entries({ compare, ...place }).filter(([, value]) => value);
      history.replaceState(null, "", `#${new URLSearchParams(parts)}`);
    },
    onClose() {
      const links = [...document.querySelectorAll("a.compare")];
      const link = links.find((each) => new URLSearchParams(each.hash.slice(1)).get("compare") === compare);
      transcripts.hide();
      history.pushState(null, "", `#${link.closest(".regression").id}`);
      reveal(link);
      link.focus();
    },
  });
}

addEventListener("hashchange", followAddress);
judgeAge();
setInterval(judgeAge, 60_000);
followAddress();
