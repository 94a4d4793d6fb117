// One design in detail, beside the one that it is compared with.

/**
 * @typedef {object} Run
 * @property {number} speedup
 * @property {number} ipc
 * @property {number[]} stalls
 * @property {number[]} units
 * @property {string} limiter
 * @property {number} warps
 * @property {number} slots
 * @property {number} intensity
 * @property {number} gflops
 * @property {number} peak
 * @property {number} bandwidth
 *
 * @typedef {{name: string, from: string, to: string}} Change
 * @typedef {{changes: Change[], totals: number[], area: number[], energy: number[], runs: (?Run)[], diagram: number}} Details
 * @typedef {Design & Details} Detailed
 */

/** @param {?Design} design @returns {Detailed | undefined} */
const withDetails = (design) => (design && report.details[design.number] ? { ...design, ...report.details[design.number] } : undefined);

/** @param {string} key @param {?Design} design */
function whyNotShown(key, design) {
  if (!design) return `This page has no design ${key}${report.scored > designs.length ? ", as it holds only a sample of the campaign" : ""}.`;
  if (!ran(design) || withDetails(design)) return "";
  return `This page has only the scores of ${fullName(design)}. ` +
    (document.body.dataset.version ? "Its results are being fetched." : `For its results, see the live report or "smfarm results --where 'design == ${design.number}'".`);
}

function showDesign() {
  const design = designAt(selectedKey());
  const other = comparedKey() === selectedKey() ? undefined : designAt(comparedKey());
  const notes = design?.number ? notesOn(design) : "";
  byId("design-name").textContent = design ? fullName(design) : `design ${selectedKey()}`;
  byId("design-note").textContent = [
    notes && `${notes[0].toUpperCase()}${notes.slice(1)}.`, whyNotShown(selectedKey(), design), comparedKey() === selectedKey() ? "" : whyNotShown(comparedKey(), other),
  ].filter(Boolean).join(" ");
  byId("selection").textContent = design ? [fullName(design), ran(design) && `${number(valueOf(design, "speedup"))}×`, settingsOf(design)].filter(Boolean).join(" · ") : whyNotShown(selectedKey());
  for (const [id, key] of [["design-number", selectedKey()], ["compare-number", comparedKey()]]) {
    if (byId(id).dataset.key !== key) byId(id).value = byId(id).dataset.key = key;
  }
  byId("facts-figure").hidden = !design;
  if (design) showFacts(other ? [design, other] : [design]);

  const [own, theirs] = [design, other].map((d) => (d && ran(d) ? withDetails(d) : undefined));
  if (!own) return ["portrait", "by-workload", "by-part"].forEach((id) => showFigures(id, []));
  /** @type {(figure?: Figure) => Figure | undefined} */
  const alone = (figure) => figure && { ...figure, about: [own] };
  const [gains, area, energy, stalls] = [...comparisons(own, theirs), stallFigure(own, theirs)].map((figure) => ({ ...figure, about: [own, theirs] }));
  showFigures("portrait", [alone(diagramFigure(own))]);
  showFigures("by-workload", [gains, stalls, alone(utilizationFigure(own)), alone(occupancyFigure(own))]);
  showFigures("by-part", [area, energy, alone(rooflineFigure(own))]);
}

/** The scores, then every parameter that is swept or that either design changes. @param {Design[]} pair */
function showFacts(pair) {
  /** @param {string} label @param {(design: Design) => string} cell */
  const row = (label, cell) => {
    const cells = pair.map(cell);
    return html("tr", { class: cells.at(-1) === cells[0] ? "" : "differs" }, ...[label, ...cells].map((text) => html("td", {}, text)));
  };
  const changes = new Map(pair.flatMap((design) => withDetails(design)?.changes ?? []).map((change) => [change.name, change]));
  const changed = (/** @type {Change} */ { name, from }) => (/** @type {Design} */ design) =>
    withDetails(design) ? (withDetails(design).changes.find((change) => change.name === name)?.to ?? (from || "unchanged")) : "–";
  byId("facts").replaceChildren(
    html("tr", {}, html("th"), ...pair.map((design) => html("th", {}, design.name))),
    ...shownColumns().filter((column) => column.name !== "design_name").map((column) => row(column.label, (design) => cellOf(column, design))),
    ...[...changes.values()].filter(({ name }) => !shownColumns().some((column) => column.name === name)).map((change) => row(report.labels[change.name] ?? change.name, changed(change))),
    ...report.totals.map((/** @type {string} */ label, /** @type {number} */ i) => row(label, (design) => (withDetails(design) ? exact(withDetails(design).totals[i]) : "–"))));
}

/** @param {Detailed} design @returns {Figure} */
function diagramFigure(design) {
  return {
    id: "sm-diagram", question: "How is its SM built?", title: `The SM of ${fullName(design)}`, caption: "A square is one warp slot or one lane.",
    picture(_width, _theme, heading) {
      const text = report.diagrams[design.diagram].map((/** @type {number} */ line) => report.diagramLines[line]).join("\n");
      const diagram = document.importNode(new DOMParser().parseFromString(text, "image/svg+xml").documentElement, true);
      // Its own title is blank, and the room for it is cut off.
      const { width, height } = diagram.viewBox.baseVal;
      const titleRoom = 36;
      fill(diagram, { viewBox: `0 ${titleRoom} ${width} ${height - titleRoom}`, height: height - titleRoom }, []);
      diagram.querySelectorAll(heading ? ".page, .title, style" : ".page, .title").forEach((node) => node.remove());
      if (!heading) return diagram;
      const picture = new Picture(width, lightTheme, heading);
      picture.root.append(fill(diagram, { y: picture.bottom }, []));
      picture.bottom += height - titleRoom - picture.margin;
      return picture.finish();
    },
  };
}

/** The figures with a bar for each design. @param {Detailed} design @param {Detailed} [other] @returns {Figure[]} */
function comparisons(design, other) {
  /**
   * @param {string} label @param {string[]} names @param {(design: Detailed, row: number) => ?number} value @param {(value: number) => string} format
   * @returns {(theme: Theme) => Chart}
   */
  const bars = (label, names, value, format) => (theme) => {
    const pair = other ? [design, other] : [design];
    const rows = names.map((name, i) => ({ name, values: pair.map((d) => value(d, i) ?? 0) })).filter(({ values }) => values.some(Boolean));
    const most = 1.2 * Math.max(...rows.flatMap(({ values }) => values));
    return {
      x: format === percent ? shareScale(label, most) : linearScale(label, [0, most]), y: nominalScale("", rows.map(({ name }) => name)), height: rowHeight(rows.length),
      legend: pair.map((d, i) => ({ name: fullName(d), colour: [theme.blue, theme.rule][i], shape: "square" })),
      draw: (plot) => rows.forEach(({ name, values: [own, theirs] }, row) => {
        if (theirs) plot.box([0, theirs], [row + 0.22, row + 0.4], theme.rule, `${other.name}, ${name}: ${format(theirs)}`);
        plot.box([0, own], [row - 0.38, row + 0.18], theme.blue, `${design.name}, ${name}: ${format(own)}`);
        plot.caption(own, row - 0.1, format(own));
      }),
    };
  };
  const name = fullName(design);
  return [{
    id: "gains", question: "Where does it win?", title: `Speed-up of ${name} on each workload`, caption: `The chip's throughput over that of ${report.baseline}.`,
    chart: bars(columnNamed("speedup").label, report.scenarios, (d, row) => d.runs[row]?.speedup, number),
  }, {
    id: "area", question: "What takes the area?", title: `Area of ${name} by part`, caption: `Over the whole chip, which has ${number(valueOf(design, "chip_area_mm2"))} mm².`,
    chart: bars("area (mm²)", report.parts, (d, row) => d.area[row], number),
  }, {
    id: "energy", question: "What takes the energy?", title: `Energy of ${name} by part`, caption: "The mean share over the workloads, leakage included.",
    chart: bars("share of the energy", report.parts, (d, row) => d.energy[row], percent),
  }];
}

/** A few rows get more room than many. @param {number} rows */
const rowHeight = (rows) => Math.max(24, Math.min(46, 180 / rows));

/** @param {Detailed} design @param {Detailed} [other] @returns {Figure} */
function stallFigure(design, other) {
  /** @type {string[]} */
  const stalls = report.stalls;
  const occurs = (/** @type {number} */ i) => [design, other].some((d) => d?.runs.some((run) => run?.stalls[i] > 0));
  return {
    id: "stalls", question: "Where do the cycles go?", title: `Scheduler cycles of ${fullName(design)}`,
    caption: `What the schedulers did, or waited for.${other ? ` The thin bars are ${fullName(other)}.` : ""}`,
    chart(theme) {
      const colour = (/** @type {number} */ i) => theme.stalls[i % theme.stalls.length];
      return {
        x: shareScale("share of the schedulers' cycles", 1), y: nominalScale("", report.scenarios), height: Math.max(32, rowHeight(report.scenarios.length)),
        legend: stalls.map((name, i) => ({ name, colour: colour(i), shape: "square" })).filter((_, i) => occurs(i)),
        draw(plot) {
          for (const [owner, above, below] of [[design, -0.4, 0.18], [other, 0.23, 0.38]]) {
            owner?.runs.forEach((run, row) => {
              let from = 0;
              run?.stalls.forEach((share, i) => {
                const span = [from, (from = Math.min(1, from + share))];
                if (share > 0) plot.box(span, [row + above, row + below], colour(i), `${owner.name}, ${stalls[i]}: ${percent(share)}`);
                if (owner === design) plot.inscribe(span, row - 0.11, colour(i), `${stalls[i]} ${percent(share)}`, percent(share));
              });
            });
          }
        },
      };
    },
  };
}

/** @param {Detailed} design @returns {Figure} */
function utilizationFigure(design) {
  const units = report.units.map((/** @type {string} */ name, /** @type {number} */ i) => ({ name, i })).filter(({ i }) => design.runs.some((run) => run?.units[i] >= 0.005));
  const shade = (/** @type {Theme} */ theme, /** @type {number} */ share) => theme.shades[Math.min(9, Math.floor(10 * share))];
  return {
    id: "utilization", question: "Which units are busy?", title: `Utilisation of the units of ${fullName(design)}`,
    caption: "Percent of each unit's capacity. Units that are idle in every workload are left out.",
    chart: (theme) => ({
      x: nominalScale("", units.map(({ name }) => name)), y: nominalScale("", report.scenarios), height: rowHeight(report.scenarios.length),
      legend: [0, 0.3, 0.6, 0.9].map((share) => ({ name: `${percent(share)} busy`, colour: shade(theme, share + 0.01), shape: "square" })),
      draw: (plot) => design.runs.forEach((run, row) => run && units.forEach(({ name, i }, column) => {
        const colour = shade(theme, run.units[i]);
        plot.box([column - 0.48, column + 0.48], [row - 0.48, row + 0.48], colour, `${report.scenarios[row]}, ${name}: ${percent(run.units[i])}`);
        plot.inscribe([column - 0.5, column + 0.5], row, colour, String(Math.round(100 * run.units[i])));
      })),
    }),
  };
}

/** @param {Detailed} design @returns {Figure} */
function occupancyFigure(design) {
  const rows = design.runs.map((run, i) => ({ run, name: `${report.scenarios[i]} (limit: ${run?.limiter})` })).filter(({ run }) => run);
  const slots = Math.max(...rows.map(({ run }) => run.slots));
  return {
    id: "occupancy", question: "How full is the SM?", title: `Occupancy of ${fullName(design)}`, caption: "Warps resident on average, and what limits the blocks of an SM.",
    chart: (theme) => ({
      x: linearScale("warps", [0, 1.14 * slots]), y: nominalScale("", rows.map(({ name }) => name)), height: rowHeight(rows.length),
      legend: [{ name: "resident warps", colour: theme.blue, shape: "square" }, { name: `warp slots (${slots})`, colour: theme.grid, shape: "square" }],
      draw: (plot) => rows.forEach(({ run }, row) => {
        plot.box([0, run.slots], [row - 0.3, row + 0.3], theme.grid);
        plot.box([0, run.warps], [row - 0.3, row + 0.3], theme.blue);
        plot.caption(run.warps, row, number(run.warps));
      }),
    }),
  };
}

/** Conditions move the roofs, so it shows one condition at a time. @param {Detailed} design @returns {Figure | undefined} */
function rooflineFigure(design) {
  const condition = chooser("condition", report.conditions);
  /** @type {(Run & {name: string})[]} */
  const runs = report.workloads.map((/** @type {string} */ name, /** @type {number} */ w) => ({ ...design.runs[condition.index * report.workloads.length + w], name }))
    .filter((/** @type {Run} */ run) => run.gflops > 0 && run.peak > 0);
  if (runs.length === 0) return undefined;
  const { bandwidth } = runs[0];
  const peaks = [...new Set(runs.map((run) => run.peak))];
  const x = logScale("flops per byte of DRAM traffic", [...peaks.flatMap((peak) => [peak / bandwidth / 8, (4 * peak) / bandwidth]), ...runs.map((run) => run.intensity).filter(Boolean)]);
  const [left, right] = x.domain;
  const y = logScale("GFLOP/s", [left * bandwidth, 2 * Math.max(...peaks), ...runs.map((run) => run.gflops)]);
  const under = report.conditions[condition.index] ? ` with ${report.conditions[condition.index]}` : "";
  return {
    id: "roofline", question: "How near is it to its roofs?", title: `Roofline of ${fullName(design)}${under}`, choosers: [condition],
    caption: `Its roofs${under}: DRAM bandwidth on the slope, arithmetic on the flat. Workloads without floating-point work are left out.`,
    chart: (theme) => ({
      x, y, height: 300,
      legend: peaks.map((peak, i) => ({ name: `roof: ${exact(bandwidth)} GB/s, ${number(peak)} GFLOP/s`, colour: theme.series[i], shape: "line" })),
      draw(plot) {
        peaks.forEach((peak, i) => plot.line([[left, left * bandwidth], [peak / bandwidth, peak], [right, peak]], theme.series[i]));
        for (const run of runs) {
          const at = [run.intensity || right / 1.05, run.gflops];
          plot.dot(...at, { colour: theme.series[peaks.indexOf(run.peak)], shape: "circle", size: 4.5 }, `${run.name}: ${number(run.gflops)} GFLOP/s`);
          plot.label(...at, run.intensity ? run.name : `${run.name} (no DRAM traffic)`);
        }
      },
    }),
  };
}
