// Figures: a question, its choosers, and a picture that can be saved.

/**
 * @typedef {object} Figure
 * @property {string} id
 * @property {string} question shown above it on the page
 * @property {string} title of the saved picture
 * @property {string} caption says what is drawn, on the page and in the saved picture
 * @property {Design[]} [about] the designs whose parameters the saved picture spells out
 * @property {Chooser[]} [choosers]
 * @property {(theme: Theme) => Chart} [chart]
 * @property {(width: number, theme: Theme, heading?: Heading) => SVGElement} [picture] in place of a chart
 */

const darkScheme = matchMedia("(prefers-color-scheme: dark)");

/** @param {Figure} figure @param {number} width @param {Theme} theme @param {Heading} [heading] */
function drawFigure(figure, width, theme, heading) {
  if (figure.picture) return figure.picture(width, theme, heading);
  const picture = new Picture(width, theme, heading);
  drawChart(picture, figure.chart(theme));
  return picture.finish();
}

/** @param {Figure} figure */
function saveFigure(figure) {
  const about = (figure.about ?? []).filter((design) => design?.number && settingsOf(design)).map((design) => `Design ${design.number} has ${settingsOf(design)}.`);
  const heading = { title: figure.title, subtitle: [figure.caption, report.context, ...new Set(about)].join(" ") };
  const picture = drawFigure(figure, figure.picture ? 960 : 640, lightTheme, heading);
  const file = new Blob([new XMLSerializer().serializeToString(picture)], { type: "image/svg+xml" });
  const link = html("a", { href: URL.createObjectURL(file), download: `${figure.id}.svg` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.getAttribute("href")), 10000);
}

/**
 * Makes a container hold these figures. Those that are there already stay, so that an update
 * neither closes a chooser nor moves the page.
 * @param {string} containerId @param {(Figure | undefined)[]} wanted
 */
function showFigures(containerId, wanted) {
  const container = byId(containerId);
  const figures = wanted.filter(Boolean);
  const nodes = figures.map(({ id }) => byId(id) ?? fill(byId("figure").content.firstElementChild.cloneNode(true), { id }, []));
  if (nodes.length !== container.children.length || nodes.some((node, i) => container.children[i] !== node)) container.replaceChildren(...nodes);
  const widths = nodes.map((node) => node.querySelector(".picture").clientWidth);
  figures.forEach((figure, i) => {
    const node = nodes[i];
    node.querySelector("b").textContent = figure.question;
    node.querySelector("small").textContent = figure.caption;
    node.querySelector(".save").onclick = () => saveFigure(figure);
    showChoosers(node.querySelector(".choosers"), (figure.choosers ?? []).filter(({ options }) => options.length > 1));
    const picture = drawFigure(figure, Math.max(widths[i], 240), darkScheme.matches ? darkTheme : lightTheme);
    node.querySelector("svg").replaceWith(fill(picture, { "aria-label": figure.title }, []));
  });
}

/** @param {HTMLElement} container @param {Chooser[]} choosers */
function showChoosers(container, choosers) {
  rebuildIfChanged(container, choosers.map(({ key, options }) => [key, options]), () =>
    choosers.map(({ key, options }) => {
      const select = html("select", { name: key, "aria-label": key, autocomplete: "off" }, ...options.map((option) => html("option", { value: option }, option)));
      select.onchange = () => changeView({ [key]: select.value });
      return select;
    }));
  choosers.forEach(({ index }, i) => (container.children[i].selectedIndex = index));
}

/**
 * Replaces controls only when what they offer has changed, so that they keep the focus.
 * @param {HTMLElement} container @param {unknown} offer @param {() => Node[]} build
 */
function rebuildIfChanged(container, offer, build) {
  if (container.dataset.offer === JSON.stringify(offer)) return;
  container.dataset.offer = JSON.stringify(offer);
  container.replaceChildren(...build());
}

/** Makes a mark or a row select a design. @template {Element} E @param {E} node @param {Design} design */
const selects = (node, design) => fill(node, { "data-design": design.number }, []);
