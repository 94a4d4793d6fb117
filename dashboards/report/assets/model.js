// The campaign as Go wrote it (see data.go), and the reader's view of it, which lives in the address.

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {string} label with its unit
 * @property {"score" | "parameter" | "implied"} kind
 * @property {string[]} [words] of which its values are then the indices
 * @property {(?number)[]} values by row
 *
 * @typedef {object} Design
 * @property {number} row
 * @property {number} number
 * @property {string} name its own name, or else its number
 * @property {"baseline" | "front" | "dominated" | "aside" | "excluded" | "unranked"} standing
 * @property {string[]} roles
 */

/** The campaign. It is replaced whenever a live page is updated. */
let report;
/** @type {Design[]} the baseline, if it is scored, and then the others by number */
let designs;
/** @type {Map<number, Design>} */
let designByNumber;

/** @param {string} base64 of JSON in gzip */
function decompress(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** @param {Document} page */
async function readReport(page) {
  const data = JSON.parse(page.getElementById("data").textContent);
  report = typeof data === "string" ? await decompress(data) : data;
  const names = columnNamed("design_name");
  designs = report.numbers.map((/** @type {number} */ number, /** @type {number} */ row) => ({
    row, number, standing: report.standingNames[report.standings[row]], roles: [],
    name: number === 0 ? report.baseline : (names?.words[names.values[row]] ?? `design ${number}`),
  }));
  designByNumber = new Map(designs.map((design) => [design.number, design]));
  for (const { role, number } of report.picks) designByNumber.get(number)?.roles.push(role);
}

/** @param {string} name @returns {Column | undefined} */
const columnNamed = (name) => report.columns.find((/** @type {Column} */ column) => column.name === name);

/** The columns that tables and filters have: the scores, then the parameters. @returns {Column[]} */
const shownColumns = () => report.columns.filter((/** @type {Column} */ column) => column.kind !== "implied");

/** @param {Design} design @param {string} name */
const valueOf = (design, name) => columnNamed(name).values[design.row];

/** @param {Column} column @param {Design} design */
function cellOf(column, design) {
  const value = column.values[design.row];
  return value === null ? "–" : (column.words?.[value] ?? (column.kind === "score" ? number(value) : exact(value)));
}

/** A design's name, with its number where the name alone is not enough. @param {Design} design */
function fullName({ name, number }) {
  if (number === 0) return `${name} (the baseline)`;
  return name === `design ${number}` ? name : `${name} (design ${number})`;
}

/** @param {Design} design */
const settingsOf = (design) =>
  shownColumns()
    .filter((column) => column.kind === "parameter" && column.name !== "design_name" && column.values[design.row] !== null)
    .map((column) => `${column.name}=${column.words ? cellOf(column, design) : column.values[design.row]}`)
    .join(" ");

/**
 * The part of the address after #, such as design=12&compare=3&where.speedup=1..&where.policy=gto&workload=saxpy.
 * It is the only state that the page has.
 * @type {URLSearchParams}
 */
let view;

/** @param {Record<string, string | string[]>} changes in which "" and [] remove a key */
function changeView(changes) {
  for (const [key, values] of Object.entries(changes)) {
    view.delete(key);
    for (const value of [values].flat()) if (value) view.append(key, value);
  }
  history.replaceState(null, "", `${location.pathname}${location.search}#${view}`);
  render();
}

/** The number of the selected design, as the address has it. */
const selectedKey = () => view.get("design") ?? String(report.first);
const comparedKey = () => view.get("compare") ?? "0";

/** @param {string} key @returns {Design | undefined} */
const designAt = (key) => (/^\d+$/.test(key) ? designByNumber.get(Number(key)) : undefined);

const filterPrefix = "where.";

/** A numeric column's bounds as they were typed; "" for none. @param {Column} column */
function boundsOf(column) {
  const [low, high = low] = (view.get(filterPrefix + column.name) ?? "").split("..");
  return [low, high];
}

/** @param {Column} column @returns {?(value: number) => boolean} */
function filterOf(column) {
  if (!view.has(filterPrefix + column.name)) return null;
  if (column.words) {
    const wanted = view.getAll(filterPrefix + column.name);
    return (value) => wanted.includes(column.words[value]);
  }
  const [low, high] = boundsOf(column);
  return (value) => (low === "" || value >= Number(low)) && (high === "" || value <= Number(high));
}

/** The designs that pass every filter, without the baseline. */
function passingDesigns() {
  const filters = shownColumns().map((column) => ({ values: column.values, passes: filterOf(column) })).filter((filter) => filter.passes);
  return designs.filter(({ row, number }) => number > 0 && filters.every(({ values, passes }) => values[row] !== null && passes(values[row])));
}

/** The filters in words. */
const filterTexts = () =>
  shownColumns().filter(filterOf).map((column) => {
    if (column.words) return `${column.name} is ${view.getAll(filterPrefix + column.name).join(" or ")}`;
    const [low, high] = boundsOf(column);
    return [low && `${low} ≤`, column.name, high && `≤ ${high}`].filter(Boolean).join(" ");
  });

/** The options of the chooser with some key in the address, and the one that is chosen. @param {string} key @param {string[]} options @returns {Chooser} */
const chooser = (key, options) => ({ key, options, index: Math.max(0, options.indexOf(view.get(key))) });

/** @typedef {{key: string, options: string[], index: number}} Chooser */
