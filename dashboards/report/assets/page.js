// What the other scripts share: the data, drawing helpers and the selection.
"use strict";

const report = JSON.parse(document.getElementById("data").textContent);
const designs = new Map(report.designs.map((d) => [d.id, d]));
const axisValue = (design, i) => report.axes[i].values[design.values[i]] ?? "–";
const settingsOf = (design) => report.axes.map((axis, i) => `${axis.name}=${axisValue(design, i)}`).join(" ");
const byId = (id) => document.getElementById(id);

// Attributes and text are only ever set through the DOM, so names stay text.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function number(x) {
  if (x === null || x === undefined) return "–";
  if (x !== 0 && Math.abs(x) < 1e-3) return x.toExponential(2);
  const digits = Math.abs(x) >= 1000 ? { maximumFractionDigits: 0 } : { minimumSignificantDigits: 3, maximumSignificantDigits: 3 };
  return x.toLocaleString("en", digits);
}
const percent = (share) => `${Math.round(100 * share)}%`;

// layer returns an empty group on top of a chart that Go drew, and its scales.
function layer(chart) {
  const scale = (text) => {
    const [v0, v1, p0, p1, kind] = text.split(" ");
    const f = kind === "log" ? Math.log : Number;
    return (v) => +p0 + ((f(v) - f(v0)) / (f(v1) - f(v0))) * (p1 - p0);
  };
  chart.querySelector(".marks")?.remove();
  return { marks: chart.appendChild(svg("g", { class: "marks" })), x: scale(chart.dataset.x), y: scale(chart.dataset.y) };
}

const selection = { design: null, other: null, listeners: [] };

function select(design, other = selection.other) {
  Object.assign(selection, { design, other });
  selection.listeners.forEach((listener) => listener(design, other));
}

// A saved chart stands alone: light colours, written into each element.
function saveChart(figure) {
  const chart = [...figure.querySelectorAll("svg")].find((s) => s.checkVisibility());
  if (!chart) return;
  figure.style.colorScheme = "light";
  const copy = chart.cloneNode(true);
  const copies = [copy, ...copy.querySelectorAll("*")];
  [chart, ...chart.querySelectorAll("*")].forEach((original, i) => {
    if (["title", "style"].includes(original.localName)) return;
    const style = getComputedStyle(original);
    for (const name of ["fill", "fill-opacity", "stroke", "stroke-width", "paint-order", "opacity", "display", "font-size", "font-family"]) {
      copies[i].setAttribute(name, style.getPropertyValue(name).replace(/currentcolor/i, style.color));
    }
  });
  figure.style.colorScheme = "";
  copy.querySelectorAll(".handle").forEach((handle) => handle.remove());
  const file = new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
  const link = html("a", { href: URL.createObjectURL(file), download: `${figure.id}.svg` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 10000);
}

// nearestDot forgives a click or a finger that just misses a point.
function nearestDot({ target, clientX, clientY }) {
  let nearest = null;
  let reach = 20;
  for (const dot of target.closest(".chart")?.querySelectorAll("[data-design]") ?? []) {
    const box = dot.getBoundingClientRect();
    const distance = Math.hypot(box.x + box.width / 2 - clientX, box.y + box.height / 2 - clientY);
    if (distance < reach) [nearest, reach] = [dot, distance];
  }
  return nearest;
}

document.addEventListener("click", (event) => {
  if (event.target.matches(".save")) return saveChart(event.target.closest("figure"));
  const design = designs.get((event.target.closest("[data-design]") ?? nearestDot(event))?.dataset.design);
  if (!design) return;
  select(design);
  history.replaceState(null, "", `#design=${design.id}`);
});

// Tips are made on first hover; written into the page, they would be most of it.
document.addEventListener("pointerover", ({ target }) => {
  const design = target instanceof SVGElement && designs.get(target.dataset.design);
  if (design && !target.firstChild) target.append(svg("title", {}, `${design.name}: ${number(design.metrics[0])}×\n${settingsOf(design)}`));
});

for (const chooser of document.querySelectorAll("select.variants")) {
  const variants = chooser.closest("figure").querySelectorAll(".variant");
  chooser.addEventListener("change", () => variants.forEach((v, i) => (v.hidden = i !== chooser.selectedIndex)));
}

document.addEventListener("DOMContentLoaded", () => {
  const linked = designs.get(location.hash.replace("#design=", ""));
  if (designs.size > 0) select(linked ?? designs.get(report.first), designs.get(report.baseline) ?? null);
  // A live page reloads, but not from under a reader who is brushing.
  if (report.reloadSeconds) setInterval(() => document.querySelector(".brush") || location.reload(), 1000 * report.reloadSeconds);
});
