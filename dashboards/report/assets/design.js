// One design: marks for the selected design, drawn into the frames that Go laid out.

const frame = (id) => layer(byId(id).querySelector(".chart"));

function bar({ marks, x, y }, row, from, to, { paint, tip, above = 0.34, below = 0.34 }) {
  const box = { x: x(from), width: Math.max(0, x(to) - x(from)), y: y(row - above), height: y(row + below) - y(row - above) };
  marks.append(svg("rect", { ...box, class: paint }, svg("title", {}, tip)));
}

function label({ marks, x, y }, at, row, text, paint, anchor = "start") {
  const nudge = { start: 5, middle: 0, end: -5 }[anchor];
  marks.append(svg("text", { x: x(at) + nudge, y: y(row) + 4, class: paint, "text-anchor": anchor }, text));
}

// A bar for the design and a thin one under it for the other.
function drawBars(id, names, value, format, design, other) {
  const chart = frame(id);
  names.forEach((name, row) => {
    const [mine, theirs] = [value(design, row), other && value(other, row)];
    if (theirs) bar(chart, row, 0, theirs, { paint: "muted", tip: `${other.name}: ${format(theirs)}`, above: -0.24, below: 0.4 });
    if (mine) bar(chart, row, 0, mine, { paint: "accent", tip: `${name}: ${format(mine)}`, above: 0.38, below: 0.2 });
    label(chart, mine || 0, row - 0.12, format(mine), "ink halo");
  });
}

function drawStalls(design, other) {
  const chart = frame("stalls");
  const stack = (owner, row, size) => {
    let from = 0;
    owner.runs[row]?.stalls.forEach((share, i) => {
      const tip = `${owner.name}, ${report.stalls[i]}: ${percent(share)}`;
      if (share > 0) bar(chart, row, from, from + share, { paint: `s${i}`, tip, ...size });
      const text = chart.x(share) - chart.x(0) > 7 * report.stalls[i].length + 34 ? `${report.stalls[i]} ${percent(share)}` : percent(share);
      if (owner === design && share >= 0.1) label(chart, from + share / 2, row - 0.1, text, [1, 5, 6, 7].includes(i) ? "on-dark" : "on-light", "middle");
      from += share;
    });
  };
  report.scenarios.forEach((_, row) => {
    stack(design, row, { above: 0.4, below: 0.2 });
    if (other) stack(other, row, { above: -0.24, below: 0.38 });
  });
}

function drawUtilization(design) {
  const chart = frame("utilization");
  design.runs.forEach((run, row) =>
    run?.units.forEach((share, column) => {
      const shade = Math.min(9, Math.floor(10 * share));
      const tip = `${report.scenarios[row]}, ${report.units[column]}: ${percent(share)}`;
      bar(chart, row, column - 0.48, column + 0.48, { paint: `h${shade}`, tip, above: 0.48, below: 0.48 });
      label(chart, column, row, Math.round(100 * share), shade < 6 ? "on-dark" : "on-light", "middle");
    }),
  );
}

function drawOccupancy(design) {
  const chart = frame("occupancy");
  design.runs.forEach((run, row) => {
    if (!run) return;
    const text = `${number(run.warps)} of ${run.slots} warps; limit: ${run.limiter}`;
    bar(chart, row, 0, run.warps / run.slots, { paint: "s2", tip: `${run.blocks} blocks, ${number(run.waves)} waves` });
    label(chart, 0, row, text, chart.x(run.warps / run.slots) - chart.x(0) > 7 * text.length ? "on-light" : "ink halo");
  });
}

function drawRoofline(design) {
  if (!byId("roofline")) return; // no workload has floating-point work
  const { marks, x, y } = frame("roofline");
  const [left, right] = byId("roofline").querySelector(".chart").dataset.x.split(" ").map(Number);
  const placed = design.runs.map((run, i) => ({ ...run, name: report.scenarios[i] })).filter((run) => run.gflops > 0);
  for (const [peak, bandwidth] of new Map(placed.map((run) => [run.peak, run.bandwidth]))) {
    const d = `M${x(left)} ${y(left * bandwidth)}L${x(peak / bandwidth)} ${y(peak)}H${x(right)}`;
    marks.append(svg("path", { d, class: "muted", fill: "none", stroke: "currentColor", "stroke-width": 1.5 }));
    marks.append(svg("text", { x: x(right), y: y(peak) - 5, class: "muted", "text-anchor": "end" }, `${number(peak)} GFLOP/s`));
  }
  const taken = [];
  for (const run of placed) {
    const [cx, cy] = [x(run.intensity || right), y(run.gflops)]; // without DRAM traffic, at the right edge
    const tip = `${run.name}: ${number(run.gflops)} GFLOP/s, ${run.intensity ? number(run.intensity) + " flop/byte" : "no DRAM traffic"}`;
    marks.append(svg("circle", { cx, cy, r: 4.5, class: "front" }, svg("title", {}, tip)));
    if (taken.some(([tx, ty]) => Math.abs(tx - cx) < 70 && Math.abs(ty - cy) < 13)) continue;
    taken.push([cx, cy]);
    const side = cx > x(right) - 90 ? { x: cx - 8, "text-anchor": "end" } : { x: cx + 8 };
    marks.append(svg("text", { ...side, y: cy + 9, class: "ink halo" }, run.name));
  }
}

function drawFacts(design, other) {
  const both = other ? [design, other] : [design];
  const row = (name, value) => {
    const differs = other && value(design) !== value(other) ? "differs" : "";
    return html("tr", {}, html("td", {}, name), ...both.map((d) => html("td", { class: d === design ? differs : "" }, value(d))));
  };
  byId("facts").replaceChildren(
    html("tr", {}, html("th"), ...both.map((d) => html("th", {}, d.name))),
    ...report.axes.map((axis, i) => row(axis.name, (d) => axisValue(d, i))),
    ...report.metrics.map((name, i) => row(name, (d) => number(d.metrics[i]))),
    ...report.details.map((name, i) => row(name, (d) => d.details[i] ?? "–")),
  );
}

function showDesign(design, pinned) {
  const other = pinned === design ? null : pinned;
  const title = `${design.name}${design.standing ? ` (${design.standing})` : ""}`;
  byId("design-name").textContent = title;
  byId("selection").textContent = `${title}: ${number(design.metrics[0])}× · ${number(design.metrics[1])} mm² · ${settingsOf(design)}`;
  byId("other-name").textContent = other ? `Thin bars: ${other.name}.` : "Select another design to compare it with this one.";
  byId("pin").hidden = pinned === design;
  drawFacts(design, other);
  drawBars("gains", report.scenarios, (d, row) => d.runs[row]?.speedup, number, design, other);
  drawBars("area", report.parts, (d, row) => d.area[row], number, design, other);
  drawBars("energy", report.parts, (d, row) => d.energy[row], percent, design, other);
  [drawStalls, drawUtilization, drawOccupancy, drawRoofline].forEach((draw) => draw(design, other));
  // Go drew the diagram and escaped its text.
  byId("diagram").innerHTML = design.diagram.map((line) => report.diagramLines[line]).join("\n");
}

if (designs.size > 0) {
  selection.listeners.push(showDesign);
  byId("pin").onclick = () => select(selection.design, selection.design);
}
