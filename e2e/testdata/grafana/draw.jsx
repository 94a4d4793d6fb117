// Draws the kinds of panel whose components are in @grafana/ui: figures and tables.
import { ThemeContext, createTheme, getFieldDisplayValues } from '@grafana/data';
import { BigValue, GlobalStyles, PanelChrome } from '@grafana/ui';
import { TableNG } from '@grafana/ui/unstable';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';

/** @typedef {import('./viewer.js').LoadedPanel} LoadedPanel */

export const theme = createTheme();

// Grafana's grid, in pixels.
const columns = 24, rowHeight = 38, gap = 8, pageMargin = 16;

/** @param {{panel: LoadedPanel, width: number, height: number}} props */
function Body({ panel: { model, frames, interpolate }, width, height }) {
  if (!frames[0]?.length) return model.fieldConfig.defaults.noValue ?? 'No data';
  if (model.type === 'table') return <TableNG data={frames[0]} width={width} height={height} fieldConfig={model.fieldConfig} />;
  if (model.type !== 'stat') return `(${model.type} is not in the packages)`;
  const { reduceOptions, colorMode, graphMode, textMode } = model.options;
  const figures = getFieldDisplayValues({ data: frames, reduceOptions, fieldConfig: model.fieldConfig, replaceVariables: interpolate, theme });
  return (
    <div style={{ display: 'flex' }}>
      {figures.map(({ display }, i) => (
        <BigValue key={i} value={display} count={figures.length} width={width / figures.length} {...{ height, theme, colorMode, graphMode, textMode }} />
      ))}
    </div>
  );
}

/** @param {{panel: LoadedPanel}} props */
function Panel({ panel }) {
  const { x, y, w, h } = panel.model.gridPos;
  const columnWidth = (window.innerWidth - 2 * pageMargin + gap) / columns;
  return (
    <div className="panel" style={{ position: 'absolute', left: pageMargin + x * columnWidth, top: y * rowHeight }}>
      <PanelChrome title={panel.title} width={w * columnWidth - gap} height={h * rowHeight - gap}>
        {(width, height) => <Body {...{ panel, width, height }} />}
      </PanelChrome>
    </div>
  );
}

/** @type {import('react-dom/client').Root | undefined} */
let root;

/**
 * Replaces the page with the panels. For each it returns the text shown, and by how many pixels
 * its table is too wide.
 * @param {LoadedPanel[]} panels
 * @returns {Promise<{text: string, overflow: number}[]>}
 */
export async function draw(panels) {
  /** @type {unknown[]} */
  const errors = [];
  root?.unmount();
  root = createRoot(document.querySelector('main'), { onUncaughtError: (error) => errors.push(error) });
  flushSync(() => root.render(
    <ThemeContext.Provider value={theme}>
      <GlobalStyles />
      {panels.map((panel, i) => <Panel key={i} panel={panel} />)}
    </ThemeContext.Provider>,
  ));
  for (let frame = 0; frame < 5; frame++) await new Promise(requestAnimationFrame); // tables measure themselves, and draw again
  if (errors.length > 0) throw errors[0];
  return [...document.querySelectorAll('.panel')].map((element) => {
    const grid = element.querySelector('[role=grid]');
    return { text: element.innerText, overflow: grid ? grid.scrollWidth - grid.clientWidth : 0 };
  });
}
