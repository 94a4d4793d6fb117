// What each parameter does. Go has chosen the designs to compare, so that each chart compares like with like.

/**
 * @typedef {{value: string, mean: number, lowest: number, highest: number}} Level
 * @typedef {{name: string, importance: number, inert: boolean, levels: Level[], reference: string, groups: number, followers?: string[], held?: {name: string, value: string | number}[]}} Effect
 */

/** @returns {Figure | undefined} */
function importanceFigure() {
  /** @type {Effect[]} */
  const effects = report.effects;
  if (effects.length < 2 || effects[0].inert) return undefined;
  return {
    id: "importance", question: "Which parameters matter?", title: "Importance of each parameter",
    caption: "Each one's share of the variation in speed-up. What two do only together is not counted.",
    chart: (theme) => ({
      x: shareScale("importance", 1.25 * effects[0].importance), y: nominalScale("", effects.map(({ name }) => name)), height: Math.max(26, Math.min(44, 200 / effects.length)),
      draw: (plot) => effects.forEach(({ importance, inert }, row) => {
        plot.box([0, importance], [row - 0.3, row + 0.3], theme.blue);
        plot.caption(importance, row, inert ? "changed nothing" : importance < 0.005 ? "below 1%" : percent(importance));
      }),
    }),
  };
}

/** @param {Effect} effect @returns {Figure} */
function effectFigure({ name, levels, reference, groups, followers, held }) {
  const column = columnNamed(name);
  const isNames = name === "design_name";
  const relative = fittingScale("relative speed", report.effects.flatMap((/** @type {Effect} */ effect) => effect.levels.flatMap(({ lowest, highest }) => [lowest, highest])));
  const tip = (/** @type {Level} */ level) => `${level.value}: ${number(level.mean)}×, from ${number(level.lowest)} to ${number(level.highest)}`;

  /** @param {Theme} theme @returns {Chart} */
  const chart = (theme) => {
    /** @type {Key} */
    const mean = { name: "geometric mean", colour: theme.blue, shape: "circle" };
    const legend = groups > 1 ? [mean, { name: "range", colour: theme.blue, shape: "square", opacity: 0.25 }] : [];
    const band = { "stroke-width": 9, opacity: 0.25 };
    if (column.words) {
      const draw = (/** @type {Plot} */ plot) => levels.forEach((level, row) => {
        plot.line([[level.lowest, row], [level.highest, row]], theme.blue, band);
        plot.dot(level.mean, row, mean, tip(level));
        plot.label(level.mean, row, `${number(level.mean)}×`);
      });
      return { x: relative, y: nominalScale("", levels.map(({ value }) => value)), height: Math.max(34, Math.min(60, 190 / levels.length)), legend, draw };
    }
    const draw = (/** @type {Plot} */ plot) => {
      plot.line(levels.map((level) => [Number(level.value), level.mean]), theme.blue);
      for (const level of levels) {
        plot.line([level.lowest, level.highest].map((speed) => [Number(level.value), speed]), theme.blue, levels.length > 12 ? { ...band, "stroke-width": 4 } : band);
        plot.dot(Number(level.value), level.mean, { ...mean, size: levels.length > 12 ? 2.5 : 4 }, tip(level));
      }
    };
    return { x: parameterScale(column.label, levels.map(({ value }) => Number(value))), y: relative, height: 215, legend, draw };
  };
  return {
    id: `effect-${name}`, chart, title: isNames ? "Speed of each named design" : `Effect of ${name} on speed`,
    question: isNames ? "How do the named designs compare?" : `What does ${name} do?`,
    caption: `Speed relative to ${isNames ? reference : `${name}=${reference}`}` + (groups > 1 ? `, over ${exact(groups)} groups of designs that differ in nothing else` : "") +
      (held ? `, with ${series(held.map(({ name, value }) => `${name}=${value}`))}.` : ".") +
      (followers ? ` These follow from it: ${series(followers)}.` : ""),
  };
}

/** @returns {Figure | undefined} */
function heatMapFigure() {
  if (report.heatMaps.length === 0) return undefined;
  const pair = chooser("pair", report.heatMaps.map(({ x, y }) => `${x} and ${y}`));
  /** @type {{x: string, y: string, xs: string[], ys: string[], groups: number, cells: {x: number, y: number, speedup: number}[]}} */
  const { x, y, xs, ys, groups, cells } = report.heatMaps[pair.index];
  const [low, high] = extent(cells.map(({ speedup }) => speedup));
  // The shades span at least a tenth of the values, so that noise looks like noise.
  const span = Math.max(high - low, 0.1 * high);
  const shade = (/** @type {Theme} */ theme, /** @type {number} */ speedup) => theme.shades[Math.round(((speedup - low) / span) * (theme.shades.length - 1))];
  const keys = [...new Set([0, 1, 2, 3].map((i) => number(low + ((high - low) * i) / 3)))];
  const label = (/** @type {string} */ name) => (name === "design_name" ? "" : columnNamed(name).label);
  return {
    id: "heat-map", question: "How do two parameters interact?", title: `Speed-up by ${x} and ${y}`, choosers: [pair],
    caption: `Speed-up over ${report.baseline}` + (groups > 1 ? `. Every cell is the geometric mean over the same ${exact(groups)} settings of the other parameters.` : ", with all other parameters the same."),
    chart: (theme) => ({
      x: nominalScale(label(x), xs), y: nominalScale(label(y), ys.toReversed()), height: Math.min(56, 230 / ys.length),
      legend: keys.map((name, i) => ({ name: `${name}×`, colour: shade(theme, low + ((high - low) * i) / Math.max(keys.length - 1, 1)), shape: "square" })),
      draw(plot) {
        for (const cell of cells) {
          const [row, colour] = [ys.length - 1 - cell.y, shade(theme, cell.speedup)];
          plot.box([cell.x - 0.49, cell.x + 0.49], [row - 0.48, row + 0.48], colour, `${xs[cell.x]}, ${ys[cell.y]}: ${number(cell.speedup)}×`);
          if (plot.x(1) - plot.x(0) > 32) plot.inscribe([cell.x - 0.5, cell.x + 0.5], row, colour, cell.speedup.toFixed(2));
        }
      },
    }),
  };
}

/** @returns {Figure | undefined} */
function hidingFigure() {
  if (report.hiding.length === 0) return undefined;
  const by = chooser("by", report.hiding.map(({ by }) => `by ${by}`));
  const workload = chooser("workload", report.scenarios);
  /** @type {{along: string, by: string, held: string, values: number, curves: {name: string, designs: number[]}[]}} */
  const { along, held, values, curves } = report.hiding[by.index];
  const runOf = (/** @type {number} */ design) => report.details[design]?.runs[workload.index];
  const runs = curves.flatMap((curve) => curve.designs.map(runOf)).filter(Boolean);
  const name = report.scenarios[workload.index];
  return {
    id: "hiding", question: "How many warps are enough?", title: `Throughput against resident warps on ${name}`, choosers: [workload, by],
    caption: `On ${name}, as ${along} rises${held && `, with ${held}`}. A curve flattens where more warps hide no more latency.` +
      (values > curves.length ? ` Of ${values} curves, ${curves.length} are drawn.` : ""),
    chart(theme) {
      const keys = curves.map((curve, i) => ({ ...seriesKey(curve.name, i, theme), size: Math.max(3, 5.5 - i) })); // so that curves that coincide all show
      const warps = runs.map((run) => run.warps);
      return {
        x: warps.length > 0 && extent(warps)[1] > 20 * extent(warps)[0] ? logScale("resident warps of an SM", warps) : linearScale("resident warps of an SM", [0, ...warps]),
        y: linearScale("warp instructions a cycle", [0, ...runs.map((run) => run.ipc)]),
        legend: keys.filter((key) => key.name),
        draw: (plot) => curves.forEach((curve, i) => {
          const points = curve.designs.filter(runOf).map((design) => [runOf(design).warps, runOf(design).ipc]);
          plot.line(points, keys[i].colour);
          curve.designs.filter(runOf).forEach((design, k) => selects(plot.dot(...points[k], keys[i]), designByNumber.get(design)));
        }),
      };
    },
  };
}

/** @returns {Figure | undefined} */
function rateFigure() {
  /** @type {{seconds: number, simulated: number, reused: number}[]} */
  const steps = report.rate;
  if (steps.length < 2) return undefined;
  const kinds = /** @type {const} */ (["simulated", "reused"]);
  return {
    id: "rate", question: "How fast did it run?", title: "Rate of the campaign", caption: "Simulations stored each second, computed or taken from earlier campaigns.",
    chart: (theme) => ({
      x: linearScale("time (s)", steps.map((step) => step.seconds)), y: linearScale("simulations a second", steps.flatMap((step) => [0, step.simulated, step.reused])),
      height: 170, legend: kinds.map((kind, i) => seriesKey(kind, i, theme)),
      draw: (plot) => kinds.forEach((kind, i) => {
        const [key, points] = [seriesKey(kind, i, theme), steps.map((step) => [step.seconds, step[kind]])];
        plot.line(points, key.colour);
        for (const point of spread(points, 16)) plot.dot(...point, key);
      }),
    }),
  };
}
