// Draws the figures that reports/charts.py writes. The library is large, so it is loaded only after the page has been
// shown, and a chart is drawn only when it comes near the screen.
(() => {
  "use strict";

  const LIBRARY = document.currentScript.dataset.library;
  const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false, typesetMath: false, doubleClick: false };
  const AXIS = { fixedrange: true, automargin: true, zeroline: false, gridcolor: "--line", zerolinecolor: "--muted", tickfont: { color: "--muted" }, title: { font: { size: 13, color: "--muted" }, standoff: 6 } };
  const STYLE = {
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { family: "system-ui, sans-serif", size: 13, color: "--text" },
    margin: { l: 8, r: 12, t: 8, b: 8 },
    // With nothing to drag or zoom, a finger on a chart scrolls the page.
    dragmode: false,
    hovermode: "closest",
    hoverlabel: { bgcolor: "--card", bordercolor: "--muted", align: "left", font: { family: "system-ui, sans-serif", color: "--text" } },
    annotationdefaults: { hoverlabel: { bgcolor: "--card", bordercolor: "--muted", font: { color: "--text" } } },
    legend: { orientation: "h", traceorder: "normal", x: 0, y: 1, yanchor: "bottom", maxheight: 10000 },
    xaxis: { ...AXIS, showgrid: false },
    yaxis: AXIS,
  };

  const figures = new Map();
  const drawnWidths = new Map();
  let library;

  function loadLibrary() {
    return (library ??= new Promise((loaded, failed) => {
      const script = Object.assign(document.createElement("script"), { src: LIBRARY, onerror: failed });
      script.onload = () => (window.Plotly ? loaded() : failed());
      requestAnimationFrame(() => setTimeout(() => document.head.append(script)));
    }));
  }

  // Reads JSON, and exchanges each colour such as "--text" for its value in the current scheme.
  function withColours(json) {
    const style = getComputedStyle(document.documentElement);
    const colour = (name) => (name.startsWith("--") ? style.getPropertyValue(name).trim() : name);
    return JSON.parse(json, (key, value) => {
      if (!key.endsWith("color")) return value;
      return Array.isArray(value) ? value.map(colour) : colour(value);
    });
  }

  function follow(chart, href) {
    const link = Object.assign(document.createElement("a"), { href, className: "view" });
    chart.append(link);
    link.click();
    link.remove();
  }

  function listen(chart) {
    let isTouch, tapped, tappedBefore;
    chart.addEventListener("pointerdown", (event) => ([isTouch, tappedBefore] = [event.pointerType === "touch", tapped]), true);
    chart.on("plotly_hover", ({ points }) => chart.classList.toggle("linked", Boolean(points[0].customdata)));
    chart.on("plotly_unhover", () => chart.classList.remove("linked"));
    chart.on("plotly_clickannotation", ({ annotation }) => annotation.name && follow(chart, annotation.name));
    chart.on("plotly_click", ({ points: [point] }) => {
      // A finger cannot hover, so its first tap shows the label and its second follows the link.
      const place = `${point.curveNumber} ${point.pointNumber}`;
      if (point.customdata && (!isTouch || tappedBefore === place)) follow(chart, point.customdata);
      tapped = place;
    });
  }

  async function draw(chart) {
    const isNew = !drawnWidths.has(chart);
    drawnWidths.set(chart, chart.clientWidth);
    const { data, layout } = withColours(figures.get(chart));
    const template = { layout: withColours(JSON.stringify(STYLE)) };
    const showlegend = data.some((trace) => trace.showlegend);
    const height = layout.height;
    await Plotly.react(chart, data, { template, showlegend, ...layout, width: chart.clientWidth }, CONFIG);
    // How many lines the legend takes is known only now, and it must not squeeze the plot.
    const legend = chart.querySelector(".legend .bg");
    if (legend) await Plotly.relayout(chart, { height: height + legend.height.baseVal.value });
    if (isNew) listen(chart);
    chart.dataset.drawn = "";
  }

  function sayMissing(chart) {
    const description = chart.getAttribute("aria-label");
    chart.removeAttribute("role");
    chart.removeAttribute("style");
    chart.className = "notice";
    chart.textContent = `This chart cannot be drawn, because the file ${LIBRARY} is missing or damaged. Copy the whole folder, or build the page again. ${description}`;
  }

  const resized = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (target.clientWidth && target.clientWidth !== drawnWidths.get(target)) requestAnimationFrame(() => draw(target));
    }
  });

  const near = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      near.unobserve(target);
      loadLibrary().then(() => resized.observe(target), () => sayMissing(target));
    }
  }, { rootMargin: "200px" });

  for (const chart of document.querySelectorAll(".chart")) {
    figures.set(chart, chart.querySelector("script").textContent);
    near.observe(chart);
  }
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    for (const chart of drawnWidths.keys()) chart.clientWidth ? draw(chart) : drawnWidths.set(chart, 0);
  });
})();
