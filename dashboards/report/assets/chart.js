// Lays out a chart at the width that it will have, so that its text is never scaled.

/**
 * @typedef {object} Chart
 * @property {Scale} x
 * @property {Scale} y
 * @property {Key[]} [legend]
 * @property {number} [height] of the plot, or of one row if y is nominal
 * @property {(plot: Plot) => void} draw adds the marks
 *
 * @typedef {"circle" | "square" | "triangle" | "diamond" | "ring" | "cross" | "line" | "dashes"} Shape
 * @typedef {{name?: string, colour: string, shape: Shape, size?: number, opacity?: number}} Key
 * @typedef {{title: string, subtitle: string}} Heading
 */

/** @param {Key} key @param {number} x @param {number} y */
function glyph({ colour, shape, size = 4, opacity = 1 }, x, y) {
  const [cx, cy, r] = [tenths(x), tenths(y), tenths(size)];
  const path = (/** @type {string} */ d, /** @type {Attributes} */ paint) => svg("path", { d: `M${cx} ${cy}${d}`, opacity, ...paint });
  const [solid, outline] = [{ fill: colour }, { fill: "none", stroke: colour, "stroke-width": size > 5 ? 2.2 : 1.5 }];
  switch (shape) {
    case "circle": return svg("circle", { cx, cy, r, opacity, ...solid });
    case "ring": return svg("circle", { cx, cy, r, opacity, ...outline });
    case "square": return path(`m${-r} ${-r}h${2 * r}v${2 * r}h${-2 * r}z`, solid);
    case "triangle": return path(`m0 ${-1.3 * r}l${1.2 * r} ${2.1 * r}h${-2.4 * r}z`, solid);
    case "diamond": return path(`m0 ${-1.3 * r}l${1.3 * r} ${1.3 * r}l${-1.3 * r} ${1.3 * r}l${-1.3 * r} ${-1.3 * r}z`, solid);
    case "cross": return path(`m${-r} ${-r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}`, outline);
    default: return path("m-7 0h14", { ...outline, "stroke-dasharray": shape === "dashes" ? "4 2" : "none" });
  }
}

/** The key of one of several series, which differ in shape as well as colour. @param {string} name @param {number} i @param {Theme} theme @returns {Key} */
const seriesKey = (name, i, theme) => ({
  name, colour: theme.series[i % theme.series.length], shape: /** @type {Shape[]} */ (["circle", "square", "triangle", "diamond", "ring"])[i % 5], size: 3.5,
});

/** A picture that grows downward. With a heading it is meant to stand alone. */
class Picture {
  /** @param {number} width @param {Theme} theme @param {Heading} [heading] */
  constructor(width, theme, heading) {
    this.width = width;
    this.theme = theme;
    this.margin = heading ? 14 : 1;
    this.bottom = heading ? 12 : 2;
    this.root = svg("svg", { "font-family": fontFamily, "font-size": fontSize, role: "img" });
    if (!heading) return;
    this.root.append(svg("title", {}, heading.title), svg("rect", { width: "100%", height: "100%", fill: theme.page }));
    this.paragraph(heading.title, theme.ink, true);
    this.paragraph(heading.subtitle, theme.muted);
    this.bottom += 6;
  }

  /** Its lines are kept short, as the reader's font may be wider. @param {string} text @param {string} colour @param {boolean} [bold] */
  paragraph(text, colour, bold) {
    for (const line of wrap(text, 0.9 * (this.width - 2 * this.margin), bold)) {
      this.root.append(textAt(line, this.margin, this.bottom + lineHeight / 2, colour, "start", bold ? { "font-weight": "bold" } : {}));
      this.bottom += lineHeight + 1;
    }
  }

  /** @param {Key[]} keys */
  legend(keys) {
    const [indent, gap, right] = [19, 16, this.width - this.margin];
    let x = Infinity;
    for (const key of keys) {
      const lines = wrap(key.name, right - this.margin - indent);
      if (x + indent + textWidth(key.name) > right) [x, this.bottom] = [this.margin, this.bottom + lineHeight + 2];
      this.root.append(glyph({ ...key, size: 4, opacity: Math.max(key.opacity ?? 1, 0.6) }, x + 7, this.bottom - lineHeight / 2));
      lines.forEach((line, i) => {
        if (i > 0) this.bottom += lineHeight;
        this.root.append(textAt(line, x + indent, this.bottom - lineHeight / 2, this.theme.ink));
      });
      x += indent + textWidth(key.name) + gap;
    }
  }

  finish() {
    const height = Math.ceil(this.bottom + this.margin);
    return fill(this.root, { width: this.width, height, viewBox: `0 0 ${this.width} ${height}` }, []);
  }
}

/** The area inside a chart's axes. Its methods take places in the data. */
class Plot {
  /** @param {Picture} picture @param {Chart} chart @param {Box} frame */
  constructor(picture, { x, y }, frame) {
    this.root = picture.root;
    this.theme = picture.theme;
    this.frame = frame;
    this.x = (/** @type {number} */ v) => frame.left + x.share(v) * (frame.right - frame.left);
    this.y = (/** @type {number} */ v) => frame.bottom - (y.names ? 1 - y.share(v) : y.share(v)) * (frame.bottom - frame.top);
    /** @type {Box[]} what labels should keep clear of */
    this.marks = [];
    /** @type {{text: string, x: number, y: number}[]} */
    this.labels = [];
  }

  /** @param {SVGElement} mark @param {string} [tip] */
  add(mark, tip) {
    if (tip) mark.append(svg("title", {}, tip));
    return this.root.appendChild(mark);
  }

  /** @param {number} x @param {number} y @param {Key} key @param {string} [tip] */
  dot(x, y, key, tip) {
    this.marks.push(around(this.x(x), this.y(y), 3));
    return this.add(glyph(key, this.x(x), this.y(y)), tip);
  }

  /** @param {number[][]} points @param {string} colour @param {Attributes} [more] */
  line(points, colour, more = {}) {
    const d = "M" + points.map(([x, y]) => `${tenths(this.x(x))} ${tenths(this.y(y))}`).join("L");
    if (points.some((point) => String(point) !== String(points[0]))) this.add(svg("path", { d, fill: "none", stroke: colour, "stroke-width": 1.5, ...more }));
    points.slice(1).forEach(([x, y], i) => {
      const [x0, y0, x1, y1] = [this.x(points[i][0]), this.y(points[i][1]), this.x(x), this.y(y)];
      const steps = Math.ceil(Math.hypot(x1 - x0, y1 - y0) / 15);
      for (let step = 0; step < steps; step++) this.marks.push(around(x0 + ((x1 - x0) * step) / steps, y0 + ((y1 - y0) * step) / steps, 1));
    });
  }

  /** @param {number[]} xs @param {number[]} ys two opposite corners @param {string} colour @param {string} [tip] */
  box(xs, ys, colour, tip) {
    const [[left, right], [top, bottom]] = [extent(xs.map(this.x)), extent(ys.map(this.y))];
    this.add(svg("rect", { x: tenths(left), y: tenths(top), width: tenths(right - left), height: tenths(bottom - top), fill: colour }), tip);
  }

  /** Writes the first of the texts that fits in a box of some colour. @param {number[]} xs @param {number} y @param {string} colour @param {...string} texts */
  inscribe([from, to], y, colour, ...texts) {
    const text = texts.find((t) => textWidth(t) + 2 <= this.x(to) - this.x(from));
    if (text) this.add(textAt(text, this.x((from + to) / 2), this.y(y), inkOn(colour), "middle"));
  }

  /** Writes text just after a place, such as the end of a bar. @param {number} x @param {number} y @param {string} text */
  caption(x, y, text) {
    this.add(textAt(text, this.x(x) + 5, this.y(y), this.theme.ink));
  }

  /** Names a point. Names are placed when all marks are drawn, in the order of these calls. @param {number} x @param {number} y @param {string} text */
  label(x, y, text) {
    const [px, py] = [this.x(x), this.y(y)];
    const same = this.labels.find((other) => Math.hypot(other.x - px, other.y - py) < 2);
    if (!same) this.labels.push({ text, x: px, y: py });
    else if (same.text.toLowerCase() !== text.toLowerCase()) same.text += `; ${text}`;
  }

  /** @returns {number} how many found no room */
  placeLabels() {
    const { frame, theme } = this;
    const inside = { ...frame, left: frame.left + 3, bottom: frame.bottom - 2 };
    const taken = this.labels.map(({ x, y }) => around(x, y, 7));
    const leaders = this.add(svg("g", { stroke: theme.muted }));
    return this.labels.filter(({ text, x, y }) => {
      const lines = wrap(text, Math.min(190, 0.55 * (frame.right - frame.left)));
      const size = { width: Math.max(...lines.map((line) => textWidth(line))) + 4, height: lines.length * lineHeight };
      const box = findPlace({ x, y, ...size }, inside, taken, this.marks);
      if (!box) return true;
      taken.push(box);
      const [toX, toY] = [Math.max(box.left, Math.min(box.right, x)), Math.max(box.top, Math.min(box.bottom, y))];
      if (Math.hypot(toX - x, toY - y) > 13) leaders.append(svg("path", { d: `M${tenths(x)} ${tenths(y)}L${tenths(toX)} ${tenths(toY)}` }));
      this.add(svg("rect", { x: tenths(box.left), y: tenths(box.top), ...size, fill: theme.page, opacity: 0.8, "pointer-events": "none" }));
      lines.forEach((line, i) => this.add(textAt(line, box.left + 2, box.top + (i + 0.5) * lineHeight, theme.ink)));
      return false;
    }).length;
  }
}

/** @param {number} x @param {number} y @param {number} r @returns {Box} */
const around = (x, y, r) => ({ left: x - r, top: y - r, right: x + r, bottom: y + r });

/** @param {Picture} picture @param {Chart} chart */
function drawChart(picture, chart) {
  const { root, theme, width, margin } = picture;
  const { x, y } = chart;
  picture.legend(chart.legend ?? []);

  // The vertical axis comes first, since its labels decide where the plot begins.
  const rows = y.ticks(6).map((tick) => ({ ...tick, lines: wrap(tick.text, 0.36 * width) }));
  const rowHeight = Math.max(chart.height ?? 26, ...rows.map((row) => row.lines.length * lineHeight + 6));
  const height = y.names ? rowHeight * rows.length : (chart.height ?? 260);
  const title = y.label ? wrap(y.label, Math.max(height + 30, 130)) : [];
  const left = margin + title.length * (lineHeight + 2) + Math.max(0, ...rows.flatMap((row) => row.lines.map((line) => textWidth(line)))) + 9;
  const top = picture.bottom + 10 + (y.label ? Math.max(0, (textWidth(title[0]) - height) / 2 - 8) : 0);
  const frame = { left, top, right: width - margin - (x.names ? 0 : 20), bottom: top + height };
  const plot = new Plot(picture, chart, frame);
  const rule = (/** @type {string} */ d, /** @type {string} */ stroke) => root.append(svg("path", { d, stroke, fill: "none" }));

  title.forEach((line, i) => {
    const transform = `translate(${margin + (i + 0.5) * lineHeight} ${top + height / 2}) rotate(-90)`;
    root.append(textAt(line, 0, 0, theme.ink, "middle", { transform }));
  });
  let previous = Infinity;
  for (const { value, lines } of rows) {
    const at = plot.y(value);
    if (Math.abs(at - previous) < lineHeight) continue;
    previous = at;
    if (!y.names) rule(`M${left} ${tenths(at)}H${frame.right}`, theme.grid);
    lines.forEach((line, i) => root.append(textAt(line, left - 6, at + (i - (lines.length - 1) / 2) * lineHeight, y.names ? theme.ink : theme.muted, "end")));
  }

  picture.bottom = frame.bottom + drawColumnTicks(plot, x, width);
  for (const line of x.label ? wrap(x.label, frame.right - left) : []) {
    root.append(textAt(line, (left + frame.right) / 2, (picture.bottom += lineHeight) - 5, theme.ink, "middle"));
  }
  picture.bottom += 5;
  if (!x.names || !y.names) rule(`M${left} ${top}V${frame.bottom}H${frame.right}`, theme.rule);

  chart.draw(plot);
  const unplaced = plot.placeLabels();
  if (unplaced) picture.paragraph(`There is no room for ${plural(unplaced, "name")}.`, theme.muted);
}

/**
 * Numbers that would overprint are left out. Words are turned upright instead.
 * @param {Plot} plot @param {Scale} scale @param {number} width of the picture
 * @returns {number} the height that the labels take
 */
function drawColumnTicks(plot, scale, width) {
  const { root, theme, frame } = plot;
  const ticks = scale.ticks(Math.max(4, (frame.right - frame.left) / 55));
  const widest = Math.max(0, ...ticks.map((tick) => textWidth(tick.text)));
  const upright = scale.names?.some((name) => !isFinite(Number(name))) && widest + 6 > (frame.right - frame.left) / ticks.length;
  let free = 0;
  for (const { value, text } of ticks) {
    const [at, half] = [plot.x(value), upright ? lineHeight / 2 - 4 : textWidth(text) / 2];
    if (!scale.names) root.append(svg("path", { d: `M${tenths(at)} ${frame.top}V${frame.bottom}`, stroke: theme.grid }));
    if (at - half < free || at + half > width) continue;
    free = at + half + 6;
    const transform = `translate(${tenths(at)} ${frame.bottom + 6}) rotate(-90)`;
    root.append(upright ? textAt(text, 0, 0, theme.muted, "end", { transform }) : textAt(text, at, frame.bottom + 12, theme.muted, "middle"));
  }
  return upright ? widest + 8 : lineHeight + 6;
}
