// What all the scripts share: making elements, and writing numbers.
"use strict";

/** @typedef {Record<string, string | number>} Attributes */

/** @param {string} id */
const byId = (id) => document.getElementById(id);

/**
 * Attributes and text are only ever set through the DOM, so names stay text.
 * @template {Element} E
 * @param {E} node @param {Attributes} attributes @param {(Node | string)[]} children
 */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/** @type {(tag: string, attributes?: Attributes, ...children: (Node | string)[]) => HTMLElement} */
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: (Node | string)[]) => SVGElement} */
const svg = (tag, attributes = {}, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const wholeNumbers = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const threeDigits = new Intl.NumberFormat("en", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
const allDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 10 });

/** Three significant digits, or all of a longer whole part. @param {?number} x */
const number = (x) => (x == null ? "–" : (Math.abs(x) >= 1000 || x === 0 ? wholeNumbers : threeDigits).format(x));

/** A round number or a parameter's value, as it is. @param {number} x */
const exact = (x) => allDigits.format(x + 0); // adding turns -0 into 0

/** @param {number} share */
const percent = (share) => `${Math.round(100 * share)}%`;

/** @param {number} n @param {string} noun */
const plural = (n, noun) => `${exact(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @param {string[]} items */
const series = (items) => new Intl.ListFormat("en-GB").format(items);

/** The least and the greatest of any number of values. @param {number[]} values */
const extent = (values) => values.reduce(([low, high], v) => [Math.min(low, v), Math.max(high, v)], [Infinity, -Infinity]);

/** At most n of the items, evenly spaced, with the first and the last. @template T @param {T[]} items @param {number} n */
const spread = (items, n) => (items.length <= n ? items : Array.from({ length: n }, (_, i) => items[Math.floor((i * (items.length - 1)) / Math.max(n - 1, 1))]));
