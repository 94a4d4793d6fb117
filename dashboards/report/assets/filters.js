// Filters, which are typed or dragged along the parallel coordinates. Both only change the address.

/** @param {Design[]} passing */
function showFilters(passing) {
  const columns = shownColumns();
  rebuildIfChanged(byId("filters"), columns.map(({ name, words }) => [name, words]), () => columns.map(filterControl));
  columns.forEach((column, i) => {
    const inputs = [...byId("filters").children[i].querySelectorAll("input")];
    if (column.words) {
      const wanted = view.getAll(filterPrefix + column.name);
      return inputs.forEach((input) => (input.checked = wanted.includes(input.value)));
    }
    const range = extent(column.values.filter((value) => value !== null));
    inputs.forEach((input, end) => {
      input.placeholder = isFinite(range[end]) ? String(column.kind === "score" ? Number(range[end].toPrecision(3)) : range[end]) : "";
      // What is being typed is not yet in the address, and must outlast an update.
      const bound = boundsOf(column)[end];
      if (input.dataset.bound !== bound) input.value = input.dataset.bound = bound;
    });
  });

  const keys = [...new Set(view.keys())].filter((key) => key.startsWith(filterPrefix));
  const unknown = keys.map((key) => key.slice(filterPrefix.length)).filter((name) => !columns.some((column) => column.name === name));
  const held = designs.filter((design) => design.number > 0).length;
  const about = report.scored > held && keys.length > 0 ? "About " : "";
  const count = exact(Math.round((passing.length * report.scored) / Math.max(held, 1)));
  byId("passing").textContent =
    (keys.length ? `${about}${count} of ${plural(report.scored, "design")} pass.` : `${plural(report.scored, "design")}.`) +
    (unknown.length ? ` This campaign has no ${series(unknown)} to filter by.` : "");
  byId("clear").hidden = keys.length === 0;
  byId("clear").onclick = () => changeView(Object.fromEntries(keys.map((key) => [key, ""])));
}

/** @param {Column} column */
function filterControl({ name, label, words }) {
  const key = filterPrefix + name;
  const inputs = words
    ? words.map((value) => html("input", { type: "checkbox", name, value, autocomplete: "off" }))
    : ["least", "most"].map((end) => html("input", { type: "number", step: "any", name: `${name}-${end}`, "aria-label": `${name}, at ${end}`, autocomplete: "off" }));
  const parts = words ? inputs.map((input) => html("label", {}, input, input.value)) : [inputs[0], "to", inputs[1]];
  const control = html("fieldset", {}, html("legend", {}, label), ...parts);
  control.onchange = () => {
    const values = inputs.filter((input) => !words || input.checked).map((input) => input.value);
    changeView({ [key]: words ? values : values.some(Boolean) ? values.join("..") : "" });
  };
  return control;
}

/**
 * One axis of the parallel coordinates. A parameter's values are evenly spaced on it.
 * @typedef {object} Coordinate
 * @property {Column} column
 * @property {(value: number) => number} share
 * @property {Tick[]} ticks
 * @property {number[]} stops the values at which a dragged filter can end
 *
 * @param {Column} column @returns {Coordinate}
 */
function coordinateOf(column) {
  const values = designs.map((design) => column.values[design.row]).filter((value) => value !== null);
  if (column.kind === "score") {
    const scale = fittingScale("", values);
    const [low, high] = scale.domain;
    const evenly = Array.from({ length: 201 }, (_, i) => [low + ((high - low) * i) / 200, low && low * Math.abs(high / low) ** (i / 200)]);
    const stops = [...new Set(evenly.flat().map((value) => Number(value.toPrecision(3))))].sort((a, b) => a - b);
    return { column, share: scale.share, ticks: scale.ticks(5), stops };
  }
  const stops = column.words?.map((_, i) => i) ?? [...new Set(values)].sort((a, b) => a - b);
  const places = new Map(stops.map((value, i) => [value, (i + 0.5) / stops.length]));
  return { column, stops, share: (value) => places.get(value), ticks: spread(stops, 40).map((value) => ({ value, text: column.words?.[value] ?? exact(value) })) };
}

/** @param {Design[]} passing @returns {Figure} */
function parallelFigure(passing) {
  const { drawn, note } = drawnOf(passing, maxDrawn / 2);
  return {
    id: "parallel-coordinates", question: "Which choices lead where?", title: "Scores and parameters of each design",
    caption: `A line for each design.${note}`,
    picture: (width, theme, heading) => drawParallel(new Picture(width, theme, heading), drawn, !heading),
  };
}

/**
 * The axes stand side by side where there is room for their labels, and else lie one above the other.
 * @param {Picture} picture @param {Design[]} drawn @param {boolean} interactive
 */
function drawParallel(picture, drawn, interactive) {
  const { root, theme, width, margin } = picture;
  const coordinates = shownColumns().map(coordinateOf);
  const keys = standingKeys(theme);
  const selected = drawn.find((design) => design === designAt(selectedKey()));
  const legend = Object.keys(keys).filter((standing) => drawn.some((design) => design.standing === standing)).map((standing) => keys[standing]);
  picture.legend([...legend, ...(selected ? [{ name: fullName(selected), colour: theme.ink }] : [])].map((key) => ({ ...key, shape: "line" })));

  const pitch = (width - 2 * margin) / coordinates.length;
  const upright = pitch >= 95;
  const titles = coordinates.map(({ column }) => wrap(column.label, upright ? pitch - 10 : width - 2 * margin - 4, true));
  const tickLines = (/** @type {string} */ text, /** @type {number} */ count) => wrap(text, upright ? pitch - 30 : Math.max(40, width / Math.min(count, 6) - 8));
  const titleHeight = lineHeight * Math.max(...titles.map((lines) => lines.length));
  const rowPitch = titleHeight + 32 + lineHeight * Math.max(1, ...coordinates.flatMap(({ ticks }) => ticks.map(({ text }) => tickLines(text, ticks.length).length)));
  const top = picture.bottom + titleHeight + 14;
  const length = upright ? 270 : width - 2 * margin;
  /** The pixel at a share along axis i. @type {(i: number, share: number) => number[]} */
  const point = (i, share) => (upright ? [margin + (i + 1) * pitch - 24, top + (1 - share) * length] : [margin + share * length, top + i * rowPitch]);
  picture.bottom = upright ? top + length + 6 : top + coordinates.length * rowPitch - titleHeight - 24;

  // Lines through one value of a parameter fan out by speed-up, or they would hide each other.
  const fan = (/** @type {Design} */ design) => 0.05 * (coordinates[0].share(valueOf(design, "speedup")) - 0.5);
  const outline = (/** @type {Design} */ design) =>
    "M" + coordinates.flatMap(({ column, share }, i) => {
      const value = column.values[design.row];
      return value === null ? [] : point(i, share(value) + (column.kind === "score" ? 0 : fan(design))).map(tenths).join(" ");
    }).join("L");
  for (const [standing, { colour }] of Object.entries(keys)) {
    const own = drawn.filter((design) => design.standing === standing);
    const opacity = Math.min(0.8, (standing === "front" ? 4 : 2.5) / Math.sqrt(own.length + 1));
    root.append(svg("g", { fill: "none", stroke: colour, "stroke-opacity": opacity }, ...own.map((design) => selects(svg("path", { d: outline(design) }), design))));
  }
  if (selected) root.append(svg("path", { d: outline(selected), fill: "none", stroke: theme.ink, "stroke-width": 2.5, "pointer-events": "none" }));

  coordinates.forEach((coordinate, i) => {
    /** @type {Box[]} */
    const taken = [];
    /** Writes lines on a backing, unless they would overprint others. @type {(lines: string[], x: number, top: number, align: number, bold?: boolean) => void} */
    const write = (lines, x, top, align, bold) => {
      const size = { width: Math.max(...lines.map((line) => textWidth(line, bold))) + 4, height: lines.length * lineHeight };
      const left = Math.max(0, Math.min(width - size.width, x - align * size.width));
      const box = { left: left - 1, top, right: left + size.width + 1, bottom: top + size.height };
      if (taken.some((other) => overlap(box, other))) return;
      taken.push(box);
      root.append(svg("rect", { x: tenths(left), y: tenths(top), ...size, fill: theme.page, opacity: 0.8 }));
      root.append(...lines.map((line, k) => textAt(line, left + 2, top + (k + 0.5) * lineHeight, theme.ink, "start", bold ? { "font-weight": "bold" } : {})));
    };
    const [[x0, y0], [x1, y1]] = [point(i, 0), point(i, 1)];
    root.append(svg("path", { d: `M${x0} ${y0}L${x1} ${y1}`, stroke: theme.muted }));
    write(titles[i], upright ? x0 + 20 : x0, y1 - 9 - titles[i].length * lineHeight, upright ? 1 : 0, true);
    for (const { value, text } of coordinate.ticks) {
      const [[x, y], lines] = [point(i, coordinate.share(value)), tickLines(text, coordinate.ticks.length)];
      write(lines, upright ? x - 4 : x, upright ? y - (lines.length * lineHeight) / 2 : y + 4, upright ? 1 : 0.5);
    }
    /** A strip along the axis. @type {(from: number, to: number, half: number, paint: Attributes) => SVGElement} */
    const strip = (from, to, half, paint) => {
      const [[left, bottom], [right, top]] = [point(i, from), point(i, to)];
      const box = upright ? { x: left - half, y: top, width: 2 * half, height: bottom - top } : { x: left, y: top - half, width: right - left, height: 2 * half };
      return root.appendChild(svg("rect", { ...box, ...paint }));
    };
    const passes = filterOf(coordinate.column);
    const [from, to] = extent(coordinate.stops.filter((value) => passes?.(value)).map(coordinate.share));
    if (from <= to) strip(Math.max(0, from - 0.02), Math.min(1, to + 0.02), 5, { fill: theme.ink, "fill-opacity": 0.2, stroke: theme.ink });
    if (interactive) makeDraggable(strip(0, 1, 14, { class: upright ? "handle upright" : "handle", "data-column": coordinate.column.name }), coordinate, upright);
  });
  return picture.finish();
}

/** A drag along an axis sets its filter, and a click clears it. @param {SVGElement} handle @param {Coordinate} coordinate @param {boolean} upright */
function makeDraggable(handle, { column, share, stops }, upright) {
  handle.onpointerdown = (down) => {
    // Each change draws the chart anew, so the drag cannot rely on the handle's staying.
    const box = handle.getBoundingClientRect();
    const shareAt = (/** @type {PointerEvent} */ event) => (upright ? (box.bottom - event.clientY) / box.height : (event.clientX - box.left) / box.width);
    const follow = (/** @type {PointerEvent} */ event) => {
      const [from, to] = extent([shareAt(down), shareAt(event)]);
      const inside = to - from < 0.015 ? [] : stops.filter((value) => share(value) >= from && share(value) <= to);
      const filter = column.words ? inside.map((i) => column.words[i]) : inside.length ? `${inside[0]}..${inside.at(-1)}` : "";
      if (String(filter) !== String(view.getAll(filterPrefix + column.name))) changeView({ [filterPrefix + column.name]: filter });
    };
    const drag = new AbortController();
    const figure = handle.closest("figure");
    figure.setPointerCapture(down.pointerId);
    figure.addEventListener("pointermove", follow, { signal: drag.signal });
    figure.addEventListener("pointerup", follow, { signal: drag.signal });
    figure.addEventListener("lostpointercapture", () => drag.abort(), { signal: drag.signal });
  };
}
