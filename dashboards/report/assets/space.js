// The design space: trade-offs between two columns, and the table of the best designs.

const maxDrawn = 2000;

/** @param {Design} design */
const ran = (design) => design.standing !== "unranked";

/** @param {Design} design */
const isRecommended = (design) => design.roles.includes("Recommended");

/** The designs that a chart draws: all if it can, else the picks, a spread of the front and a sample of the rest. @param {Design[]} passing @param {number} most */
function drawnOf(passing, most) {
  const scored = passing.filter(ran);
  const front = spread(scored.filter((design) => design.standing === "front"), most / 2);
  // Multiples of the golden ratio sample evenly, without beating against a grid's period.
  const share = (most - front.length) / scored.filter((design) => design.standing !== "front").length;
  const rest = scored.filter((design) => design.standing !== "front" && (design.number * 0.6180339887) % 1 < share);
  const drawn = [...new Set([...rest, ...front, ...scored.filter((design) => design.roles.length || design === designAt(selectedKey()))])];
  const note = drawn.length < scored.length ? ` ${exact(drawn.length)} of the ${exact(scored.length)} designs are drawn.` : "";
  const filters = filterTexts();
  return { drawn, note: (filters.length ? ` Only designs where ${series(filters)}.` : "") + note };
}

/** How each standing is drawn, from the back to the front. @param {Theme} theme @returns {Record<string, Key>} */
const standingKeys = (theme) => ({
  aside: { name: `other values of ${series(report.held.map(({ name }) => name))}`, colour: theme.rule, shape: "circle", opacity: 0.5 },
  excluded: { name: "breaks a constraint", colour: theme.muted, shape: "ring", opacity: 0.6 },
  dominated: { name: "dominated", colour: theme.blue, shape: "circle", opacity: 0.45 },
  front: { name: frontName("Pareto front"), colour: theme.orange, shape: "square" },
});

/** @param {string} name */
const frontName = (name) => (report.held.length ? `${name} at ${series(report.held.map(({ name, value }) => `${name}=${value}`))}` : name);

/** @param {Column} column @param {Design[]} all */
function scaleOfColumn(column, all) {
  const values = all.map((design) => column.values[design.row]).filter((value) => value !== null);
  return column.words ? nominalScale(column.label, column.words) : (column.kind === "score" ? fittingScale : parameterScale)(column.label, values);
}

/**
 * @typedef {{name: string, maximize: boolean}} Aim
 * @param {{x: Aim, y: Aim}} aims @param {number} place among the trade-offs @param {Design[]} passing @returns {Figure}
 */
function tradeOffFigure(aims, place, passing) {
  const [x, y] = [columnNamed(aims.x.name), columnNamed(aims.y.name)];
  const { drawn, note } = drawnOf(passing, maxDrawn);
  const at = (/** @type {Design} */ design) => [x.values[design.row], y.values[design.row]];
  const isPlaced = (/** @type {?Design} */ design) => design && ran(design) && !at(design).includes(null);
  const [baseline, selected] = [designByNumber.get(0), designAt(selectedKey())].map((design) => (isPlaced(design) ? design : undefined));
  const shown = drawn.filter(isPlaced);
  const names = columnNamed("design_name");
  const onlyNamed = names && shownColumns().every((column) => column.kind === "score" || column === names);

  /** @param {Theme} theme @returns {Chart} */
  const chart = (theme) => {
    // The scales hold every design, so that they stay still while filters change.
    const [xScale, yScale] = [x, y].map((column) => scaleOfColumn(column, designs.filter(isPlaced)));
    const keys = standingKeys(theme);
    const size = Math.max(2, Math.min(4, 45 / Math.sqrt(shown.length)));
    // Named designs that are each combined with a space are told apart by colour.
    const nameKeys = names && !onlyNamed && names.words.length <= theme.series.length ? names.words.map((name, i) => seriesKey(name, i, theme)) : null;
    const keyOf = (/** @type {Design} */ design) => (nameKeys && design.standing !== "excluded" ? nameKeys[names.values[design.row]] : keys[design.standing]);
    /** @type {Record<string, Key>} */
    const marks = {
      recommended: { name: "recommended", colour: theme.ink, shape: "triangle", size: 5.5 },
      baseline: { name: `${report.baseline}, the baseline`, colour: theme.ink, shape: "cross", size: 5.5 },
      selected: { name: "selected", colour: theme.ink, shape: "ring", size: 9 },
      parity: { name: "the baseline's speed for its area", colour: theme.muted, shape: "dashes" },
      best: { name: "the best on offer", colour: theme.orange, shape: "line" },
    };
    const recommended = shown.find(isRecommended);
    const parity = baseline && y.name === "speedup" && x.name === "chip_area_mm2";
    const steps = staircase(shown.filter((design) => design.standing === "front").map(at), aims);
    const inUse = [...(nameKeys ?? []), ...Object.values(keys)].filter((key) => shown.some((design) => design !== recommended && keyOf(design) === key));
    const ringed = selected !== recommended && (selected === baseline || shown.includes(selected)) && selected;
    return {
      x: xScale, y: yScale, height: 300,
      legend: [...inUse, nameKeys && steps.length > 1 && marks.best, recommended && marks.recommended, baseline && marks.baseline, parity && marks.parity, ringed && marks.selected].filter(Boolean),
      draw(plot) {
        if (parity) plot.line(throughOrigin(at(baseline), xScale, yScale), theme.muted, { "stroke-dasharray": "4 3", "stroke-width": 1 });
        plot.line(steps, theme.orange, { "stroke-width": 1 });
        for (const standing of Object.keys(keys)) {
          for (const design of shown.filter((d) => d.standing === standing && d !== recommended)) selects(plot.dot(...at(design), { ...keyOf(design), size, ...(shown.length < 40 && { opacity: 1 }) }), design);
        }
        if (recommended) selects(plot.dot(...at(recommended), marks.recommended), recommended);
        if (baseline) selects(plot.dot(...at(baseline), marks.baseline), baseline);
        if (ringed) plot.dot(...at(ringed), marks.selected).setAttribute("pointer-events", "none");
        const named = [recommended, baseline, ringed, ...shown.filter((design) => design.roles.length || (onlyNamed && shown.length <= 30))];
        for (const design of new Set(named.filter(Boolean))) plot.label(...at(design), design.number && !onlyNamed ? fullName(design) : design.name);
      },
    };
  };
  const questions = {
    chip_area_mm2: "Which designs are worth their area?", area_mm2: "Which designs are worth their area?", energy_j: "Which are worth their energy?",
  };
  const bySize = report.fixedArea && x.name === "area_mm2" && y.name === "speedup";
  if (bySize) questions.area_mm2 = "Many small SMs, or a few large ones?";
  return {
    id: `trade-off-${place + 1}`, chart, title: `${y.name === "speedup" ? "Speed-up" : y.label} against ${x.label}`,
    about: [...shown.filter((design) => design.roles.length), selected],
    question: (y.name === "speedup" && questions[x.name]) || `How does ${y.name} trade against ${x.name}?`,
    caption: (bySize ? "Up is better. Every chip has the same area." : `${aims.y.maximize ? "Up" : "Down"} and to the ${aims.x.maximize ? "right" : "left"} is better.`) + note,
  };
}

/** Outlines the best y on offer at each x. @param {number[][]} points @param {{x: Aim, y: Aim}} aims */
function staircase(points, aims) {
  const [xSign, ySign] = [aims.x.maximize ? -1 : 1, aims.y.maximize ? -1 : 1];
  const steps = [];
  for (const [x, y] of points.toSorted((a, b) => xSign * (a[0] - b[0]) || ySign * (a[1] - b[1]))) {
    if (steps.length === 0) steps.push([x, y]);
    else if (ySign * y < ySign * steps.at(-1)[1]) steps.push([x, steps.at(-1)[1]], [x, y]);
  }
  return steps;
}

/** The part of the line from the origin through a point that lies within two scales. @param {number[]} point @param {Scale} xScale @param {Scale} yScale */
function throughOrigin([x, y], xScale, yScale) {
  const pieces = 32; // it bends if only one scale is logarithmic
  const from = Math.max(xScale.domain[0] / x, yScale.domain[0] / y);
  const to = Math.min(xScale.domain[1] / x, yScale.domain[1] / y);
  return Array.from({ length: pieces + 1 }, (_, i) => from + ((to - from) * i) / pieces).map((factor) => [factor * x, factor * y]);
}

/** @param {Design} design */
function notesOn(design) {
  const standing = { baseline: "the baseline", front: design.roles.length ? "" : frontName("front") }[design.standing];
  const roles = design.roles.map((role) => role.toLowerCase());
  return [...roles, standing, report.notes[design.number]].filter(Boolean).join("; ");
}

/** The picks and a spread of the front, then the fastest of the rest. @param {Design[]} passing */
function showTable(passing) {
  const rows = 14;
  const speeds = columnNamed("speedup").values;
  const fastest = passing.toSorted((a, b) => (speeds[b.row] ?? 0) - (speeds[a.row] ?? 0));
  const withStanding = (/** @type {string} */ standing) => fastest.filter((design) => design.standing === standing);
  const picks = fastest.filter((design) => design.roles.length).sort((a, b) => Number(isRecommended(b)) - Number(isRecommended(a)));
  const ranked = [...picks, ...spread(withStanding("front"), rows - picks.length), ...["dominated", "aside", "excluded", "unranked"].flatMap(withStanding)];
  const listed = [...new Set(ranked.slice(0, 2 * rows))].slice(0, rows);
  const columns = shownColumns().filter((column) => column.name !== "design_name");
  const row = (/** @type {Design} */ design) =>
    selects(html("tr", { class: design === designAt(selectedKey()) ? "selected" : "" },
      html("td", {}, html("a", { href: "#one-design" }, design.number ? fullName(design) : design.name)),
      ...columns.map((column) => html("td", {}, cellOf(column, design))),
      html("td", { class: "prose muted" }, notesOn(design))), design);
  byId("best").replaceChildren(
    html("thead", {}, html("tr", {}, html("th"), ...columns.map((column) => html("th", {}, column.label)), html("th"))),
    html("tbody", {}, ...[designByNumber.get(0), ...listed].filter(Boolean).map(row)));
  byId("best-note").textContent = listed.length < passing.length ? `These are ${listed.length} of ${exact(passing.length)}.` : "";
}
