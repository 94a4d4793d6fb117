// Draws the whole page from the campaign and the address, and again whenever either changes.

function render() {
  byId("explorer").hidden = byId("bar").hidden = !designs.some((design) => design.number > 0 && ran(design));
  showFigures("progress", [rateFigure()]);
  if (byId("explorer").hidden) return;
  const passing = passingDesigns();
  showFigures("trade-offs", report.tradeOffs.map((aims, place) => tradeOffFigure(aims, place, passing)));
  showFigures("parallel", [parallelFigure(passing)]);
  showFilters(passing);
  showTable(passing);
  const effects = report.effects.filter((/** @type {Effect} */ effect) => !effect.inert).map(effectFigure);
  const influences = [importanceFigure(), heatMapFigure(), hidingFigure()];
  byId("effects-section").hidden = effects.length === 0 && !influences.some(Boolean);
  showFigures("influences", influences);
  showFigures("effects", effects);
  showDesign();
}

/** Forgives a click or a finger that just misses a point. @param {MouseEvent} event @returns {?Element} */
function nearestDot({ target, clientX, clientY }) {
  let [nearest, reach] = [null, 20];
  for (const dot of target.closest("svg")?.querySelectorAll(":scope > [data-design]") ?? []) {
    const box = dot.getBoundingClientRect();
    const distance = Math.hypot(box.x + box.width / 2 - clientX, box.y + box.height / 2 - clientY);
    if (distance < reach) [nearest, reach] = [dot, distance];
  }
  return nearest;
}

const scrollToSection = () => byId(view.get("section"))?.scrollIntoView();

document.addEventListener("click", (event) => {
  const design = (event.target.closest("[data-design]") ?? nearestDot(event))?.dataset.design;
  // A link within the page adds its section to the address, where the browser would drop all the rest.
  const section = event.target.closest("a[href^='#']")?.hash.slice(1);
  if (!design && !section) return;
  event.preventDefault();
  changeView({ ...(design && { design }), section: section ?? "" });
  scrollToSection();
});

// Tips are made on first hover, as a chart can have thousands of marks.
document.addEventListener("pointerover", ({ target }) => {
  const design = target instanceof SVGElement && designAt(target.dataset.design ?? "");
  if (design && !target.firstChild) target.append(svg("title", {}, `${fullName(design)}: ${number(valueOf(design, "speedup"))}×\n${settingsOf(design)}`));
});

byId("design-number").onchange = ({ target }) => changeView({ design: target.value });
byId("compare-number").onchange = ({ target }) => changeView({ compare: target.value });
byId("pin").onclick = () => changeView({ design: selectedKey(), compare: selectedKey() });

function followAddress() {
  view = new URLSearchParams(location.hash.slice(1));
  render();
  scrollToSection();
}

readReport(document).then(() => {
  followAddress();
  addEventListener("hashchange", followAddress);
  darkScheme.addEventListener("change", render);

  let renderedWidth = document.body.clientWidth;
  new ResizeObserver(() => {
    if (renderedWidth !== document.body.clientWidth) requestAnimationFrame(render);
    renderedWidth = document.body.clientWidth;
  }).observe(document.body);

  keepLive(
    () => (report.allDetailed ? {} : { design: selectedKey(), compare: comparedKey() }),
    (page) => readReport(page).then(render),
  );
});
