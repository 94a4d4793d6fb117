// The scales of a chart's axes, with their ticks.

/**
 * @typedef {object} Scale
 * @property {string} label
 * @property {(value: number) => number} share where a value lies along the axis, from 0 to 1
 * @property {(count: number) => Tick[]} ticks at most about so many
 * @property {[number, number]} domain
 * @property {string[]} [names] of a nominal scale, which has them at 0, 1, 2 and so on
 * @typedef {{value: number, text: string}} Tick
 */

/** The first of 1, 2, 5, 10, 20 and so on, in any decade, that reaches step. @param {number} step */
function roundStep(step) {
  const decade = 10 ** Math.floor(Math.log10(step));
  return decade * [1, 2, 5, 10].find((multiple) => multiple * decade >= step * (1 - 1e-9));
}

/** @param {number} low @param {number} high @param {number} count */
function roundValues(low, high, count) {
  const step = roundStep((high - low) / count);
  const first = Math.ceil(low / step - 1e-9);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, i) => (first + i) * step);
}

/**
 * A scale with a little room around the values. It starts exactly at zero if that is the lowest of them.
 * @param {string} label @param {number[]} values @returns {Scale}
 */
function linearScale(label, values) {
  const [least, most] = values.length ? extent(values) : [0, 1];
  // It spans at least a tenth of its values, so that noise looks like noise.
  const room = Math.max(0.06 * (most - least), (0.1 * Math.abs(most) - (most - least)) / 2) || 1;
  const [low, high] = [least >= 0 ? Math.max(0, least - room) : least - room, most + room];
  return {
    label, domain: [low, high], share: (value) => (value - low) / (high - low),
    ticks: (count) => roundValues(low, high, count).map((value) => ({ value, text: exact(value) })),
  };
}

/** @param {string} label @param {number[]} values all above zero @returns {Scale} */
function logScale(label, values) {
  const [least, most] = extent(values);
  const room = Math.max(1.1, (most / least) ** 0.06);
  const [low, high] = [least / room, most * room];
  const decades = Math.log10(high / low);
  const ticks = (/** @type {number} */ count) => {
    const multiples = 3 * decades <= Math.max(count, 5) + 1 ? [1, 2, 5] : [1];
    return Array.from({ length: Math.ceil(decades) + 1 }, (_, i) => 10 ** (Math.floor(Math.log10(low)) + i))
      .flatMap((decade) => multiples.map((multiple) => multiple * decade))
      .filter((value) => value >= low && value <= high)
      .map((value) => ({ value, text: exact(value) }));
  };
  return { label: `${label}, log scale`, domain: [low, high], share: (value) => Math.log10(value / low) / decades, ticks };
}

/** A logarithmic scale for values that span a wide range, else a linear one. @param {string} label @param {number[]} values */
function fittingScale(label, values) {
  const [least, most] = extent(values);
  return least > 0 && most >= 8 * least ? logScale(label, values) : linearScale(label, values);
}

/** A scale whose ticks are a parameter's own values. @param {string} label @param {number[]} values @returns {Scale} */
function parameterScale(label, values) {
  const distinct = [...new Set(values)].sort((a, b) => a - b);
  const scale = fittingScale(label, distinct);
  return distinct.length > 12 ? scale : { ...scale, ticks: () => distinct.map((value) => ({ value, text: exact(value) })) };
}

/** From 0 to most, in percent. @param {string} label @param {number} most @returns {Scale} */
const shareScale = (label, most) => ({
  label, domain: [0, most], share: (value) => value / most,
  ticks: (count) => roundValues(0, most, count).map((value) => ({ value, text: percent(value) })),
});

/** On a vertical axis the first name is at the top. @param {string} label @param {string[]} names @returns {Scale} */
const nominalScale = (label, names) => ({
  label, names, domain: [-0.5, names.length - 0.5], share: (value) => (value + 0.5) / names.length,
  ticks: () => names.map((text, value) => ({ value, text })),
});
