// Colours and text for charts. Colours are plain values, so that any program can draw a saved chart.

/** @typedef {typeof lightTheme} Theme */

// Series colours are from Paul Tol's schemes and the shades are viridis; both stay
// distinct under the common kinds of colour blindness.
const lightTheme = {
  page: "#ffffff", ink: "#1b2129", muted: "#596372", rule: "#a9b1bc", grid: "#e7eaee", blue: "#0066aa", orange: "#dd5f12",
  series: ["#0066aa", "#dd5f12", "#009988", "#cc2266", "#8a7a00", "#7755cc", "#33aadd", "#596372"],
  stalls: ["#44aa99", "#5544aa", "#88ccee", "#cc6677", "#ddcc77", "#882255", "#117733", "#aa4499", "#999933", "#bbbbbb", "#666666", "#ee8866"],
  shades: ["#440154", "#482878", "#3e4989", "#31688e", "#26828e", "#1f9e89", "#35b779", "#6ece58", "#b5de2b", "#fde725"],
};

/** @type {Theme} */
const darkTheme = {
  ...lightTheme,
  page: "#1a1e24", ink: "#e6e9ee", muted: "#9ba5b3", rule: "#667180", grid: "#2a3038", blue: "#66b3ee", orange: "#ff9a52",
  series: ["#66b3ee", "#ff9a52", "#3cc7b5", "#ff7aa8", "#ddcc77", "#aa99ff", "#aaeeff", "#9ba5b3"],
};

/** Black or white, whichever can be read on a colour. @param {string} colour */
function inkOn(colour) {
  const [red, green, blue] = [1, 3, 5].map((i) => parseInt(colour.slice(i, i + 2), 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue > 130 ? "#111111" : "#ffffff";
}

const fontFamily = "Arial, Helvetica, Liberation Sans, DejaVu Sans, sans-serif";
const fontSize = 12;
const lineHeight = 15;
const textMeter = document.createElement("canvas").getContext("2d");

/** @param {string} text @param {boolean} [bold] */
function textWidth(text, bold) {
  textMeter.font = `${bold ? "bold " : ""}${fontSize}px ${fontFamily}`;
  return textMeter.measureText(text).width;
}

/**
 * Breaks text into lines no wider than width: between words if it can, else after _ or =, else anywhere.
 * @param {string} text @param {number} width @param {boolean} [bold]
 */
function wrap(text, width, bold) {
  const fits = (/** @type {string} */ line) => textWidth(line.trimEnd(), bold) <= width;
  if (/^[\d,.-]+$/.test(text)) return [text]; // a number is never broken
  const pieces = text
    .split(/(?<= )/)
    .flatMap((word) => (fits(word) ? word : word.split(/(?<=[_=])/)))
    .flatMap((part) => (fits(part) ? part : [...part]));
  const lines = [""];
  for (const piece of pieces) {
    if (lines.at(-1) && !fits(lines.at(-1) + piece)) lines.push("");
    lines[lines.length - 1] += piece;
  }
  return lines.map((line) => line.trimEnd());
}

/** @param {number} pixels */
const tenths = (pixels) => Math.round(10 * pixels) / 10;

/**
 * One line of text, centred on y.
 * @param {string} text @param {number} x @param {number} y @param {string} colour
 * @param {"start" | "middle" | "end"} [anchor] @param {Attributes} [more]
 */
const textAt = (text, x, y, colour, anchor = "start", more = {}) =>
  svg("text", { x: tenths(x), y: tenths(y + 4), fill: colour, "text-anchor": anchor, ...more }, text);

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */

/** @param {Box} a @param {Box} b */
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/**
 * Finds the nearest place beside a point for a label, inside a frame and clear of the boxes that are taken.
 * Of places that are about as near, it takes the one that covers the fewest marks.
 * @param {{x: number, y: number, width: number, height: number}} label the point, and the label's size
 * @param {Box} frame @param {Box[]} taken @param {Box[]} marks
 * @returns {Box | undefined}
 */
function findPlace({ x, y, width, height }, frame, taken, marks) {
  const directions = [[1, 0], [-1, 0], [0, -1], [0, 1], [1, -1], [-1, -1], [1, 1], [-1, 1]];
  const pixelsPerMark = 6;
  let best, leastCost = Infinity;
  for (let distance = 11; distance < 200 && distance < leastCost; distance += 12) {
    for (const [dx, dy] of directions) {
      const reach = dx && dy ? 0.7 * distance : distance;
      const left = Math.max(frame.left, Math.min(frame.right - width, x + dx * reach + ((dx - 1) * width) / 2));
      const top = y + dy * reach + ((dy - 1) * height) / 2;
      const box = { left, top, right: left + width, bottom: top + height };
      if (box.top < frame.top || box.bottom > frame.bottom || taken.some((other) => overlap(box, other))) continue;
      const cost = distance + pixelsPerMark * Math.min(12, marks.filter((mark) => overlap(box, mark)).length);
      if (cost < leastCost) [best, leastCost] = [box, cost];
    }
  }
  return best;
}
