// The design space: parallel coordinates whose brushes filter the scatter plots and the table.

const dimensions = [
  ...report.axes.map((axis, i) => ({
    name: axis.name,
    position: (d) => (d.values[i] < 0 ? null : axis.values.length > 1 ? d.values[i] / (axis.values.length - 1) : 0.5),
    ticks: axis.values
      .map((label, k) => ({ label, at: axis.values.length > 1 ? k / (axis.values.length - 1) : 0.5 }))
      .filter((_, k) => k % Math.ceil(axis.values.length / 12) === 0),
  })),
  ...report.metrics.map((metric, i) => {
    const all = report.designs.map((d) => d.metrics[i]);
    const [least, most] = [Math.min(...all), Math.max(...all)];
    const span = Math.max(most - least, 0.1 * most) || 1; // so that noise looks like noise
    const low = (least + most - span) / 2;
    return {
      name: metric,
      position: (d) => (d.metrics[i] - low) / span,
      ticks: [0, 0.25, 0.5, 0.75, 1].map((at) => ({ at, label: number(low + at * span) })),
    };
  }),
];
const candidates = report.designs.filter((d) => d.id !== report.baseline);

function passesBrushes(design) {
  return dimensions.every(({ brush, position }) => !brush || (position(design) >= brush[0] && position(design) <= brush[1]));
}

function drawParallel() {
  const [top, bottom, margin] = [34, 290, 56];
  const width = Math.max(byId("parallel").clientWidth, 104 * dimensions.length);
  const x = (i) => margin + (i * (width - 2 * margin)) / (dimensions.length - 1);
  const y = (at) => bottom - at * (bottom - top);
  // Lines through one value of a parameter fan out by speed-up, or they would hide each other.
  const fan = (design, i) => (i < report.axes.length ? 0.06 * (dimensions[report.axes.length].position(design) - 0.5) : 0);
  const corner = (design, at, i) => (at === null ? [] : `${x(i).toFixed(1)} ${y(at + fan(design, i)).toFixed(1)}`);
  const outline = (design) => "M" + dimensions.flatMap((dim, i) => corner(design, dim.position(design), i)).join("L");

  const chart = svg("svg", { width, height: bottom + 16, viewBox: `0 0 ${width} ${bottom + 16}`, fill: "currentColor", role: "img", "aria-label": "Parallel coordinates" });
  for (const design of candidates.toSorted((a, b) => a.pareto - b.pareto)) {
    chart.append(svg("path", { d: outline(design), class: design.pareto ? "front" : "cloud", "data-design": design.id }));
  }
  if (selection.design) chart.append(svg("path", { d: outline(selection.design), class: "ink", "stroke-width": 3, "pointer-events": "none" }));

  dimensions.forEach((dim, i) => {
    const handle = svg("rect", { class: "handle", x: x(i) - 16, y: top - 12, width: 32, height: bottom - top + 24 });
    const box = svg("rect", { class: "brush", x: x(i) - 9, width: 18 });
    const showBrush = () => {
      if (!dim.brush) return box.remove();
      handle.after(fill(box, { y: y(dim.brush[1]), height: y(dim.brush[0]) - y(dim.brush[1]) }, []));
    };
    chart.append(
      svg("path", { d: `M${x(i)} ${top}V${bottom}`, class: "muted" }),
      svg("text", { x: x(i), y: 14, "text-anchor": "middle", class: "ink", "font-weight": "bold" }, dim.name),
      ...dim.ticks.map((tick) => svg("text", { x: x(i) - 6, y: y(tick.at) + 4, "text-anchor": "end", class: "ink halo" }, tick.label)),
      handle,
    );
    showBrush();

    const pointerAt = (event) => Math.max(-0.04, Math.min(1.04, (bottom - event.clientY + chart.getBoundingClientRect().y) / (bottom - top)));
    handle.onpointerdown = (down) => {
      const start = pointerAt(down);
      handle.setPointerCapture(down.pointerId);
      handle.onpointermove = (event) => {
        const end = pointerAt(event);
        dim.brush = Math.abs(end - start) > 0.01 ? [Math.min(start, end), Math.max(start, end)] : null;
        showBrush();
        applyBrushes();
      };
      handle.onpointermove(down); // a click without a drag clears this axis
    };
    handle.onlostpointercapture = () => (handle.onpointermove = null);
  });
  byId("parallel").replaceChildren(chart);
  applyBrushes();
}

function applyBrushes() {
  const passing = candidates.filter(passesBrushes);
  const kept = new Set([report.baseline, ...passing.map((d) => d.id)]);
  for (const mark of document.querySelectorAll("svg [data-design]")) mark.classList.toggle("dimmed", !kept.has(mark.dataset.design));
  byId("parallel").style.setProperty("--line-opacity", Math.min(0.6, 2.5 / Math.sqrt(passing.length + 1)));
  byId("brushed").textContent = `${passing.length.toLocaleString("en")} of ${candidates.length.toLocaleString("en")} designs shown`;
  byId("clear").hidden = !dimensions.some((dim) => dim.brush);
  drawTable(passing);
}

// bestOf keeps the knee and an even spread of the front, then the fastest of the rest.
function bestOf(list, rows) {
  const fastest = (a, b) => b.metrics[0] - a.metrics[0];
  const front = list.filter((d) => d.pareto).sort(fastest);
  const step = (i) => Math.floor((i * (rows - 1)) / Math.max(front.length - 1, 1));
  const spread = front.filter((d, i) => d.id === report.first || i === 0 || step(i) !== step(i - 1));
  const others = front.length >= rows ? [] : list.filter((d) => !d.pareto).sort(fastest).slice(0, rows - front.length);
  return [...spread, ...others];
}

function drawTable(passing) {
  const head = html("tr", {}, ...["design", ...dimensions.map((dim) => dim.name)].map((name) => html("th", {}, name)));
  const rows = bestOf(passing, 12).map((design) =>
    html("tr", { "data-design": design.id, class: design === selection.design ? "selected" : "" },
      html("td", {}, html("a", { href: "#one-design" }, `#${design.id}`), " ", html("span", { class: "muted" }, design.standing)),
      ...report.axes.map((_, i) => html("td", {}, axisValue(design, i))),
      ...design.metrics.map((value) => html("td", {}, number(value))),
    ),
  );
  byId("best").replaceChildren(html("thead", {}, head), html("tbody", {}, ...rows));
}

function ringSelected(design) {
  for (const chart of document.querySelectorAll(".chart:has([data-design])")) {
    const { marks } = layer(chart);
    const box = chart.querySelector(`[data-design="${design.id}"]`)?.getBBox();
    if (!box) continue;
    const centre = { cx: box.x + box.width / 2, cy: box.y + box.height / 2 };
    marks.append(svg("circle", { ...centre, r: 7, class: "ink", fill: "none", stroke: "currentColor", "stroke-width": 2 }));
  }
}

if (designs.size > 0) {
  selection.listeners.push(drawParallel, ringSelected);
  addEventListener("resize", drawParallel);
  byId("clear").onclick = () => {
    dimensions.forEach((dim) => (dim.brush = null));
    drawParallel();
  };
}
