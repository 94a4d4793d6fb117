// Opens an exported dashboard with Grafana's own code for variables, interpolation, transformations,
// overrides, units and links. e2e/grafana_viewer_test.go bundles it, and calls it in Chromium.
import {
  applyFieldOverrides, cacheFieldDisplayNames, formattedValueToString, getFieldDisplayName, standardTransformers,
  standardTransformersRegistry, transformDataFrame,
} from '@grafana/data';
import { setDataSourceSrv } from '@grafana/runtime';
import {
  CustomVariable, EmbeddedScene, QueryVariable, SceneCanvasText, SceneTimeRange, SceneVariableSet, sceneGraph, sceneUtils,
} from '@grafana/scenes';
import { lastValueFrom } from 'rxjs';

import { draw, theme } from './draw.jsx';
import { dataSource, fieldOptions, partitionByValues, query } from './substitutes.js';

/**
 * @typedef {import('@grafana/data').DataFrame} DataFrame
 * @typedef {import('@grafana/schema').Panel} PanelModel
 * @typedef {object} LoadedPanel
 * @property {PanelModel} model
 * @property {string} title
 * @property {Record<string, string>[]} rows the answer to its query
 * @property {number} seconds what that query took
 * @property {DataFrame[]} frames after transformations and overrides
 * @property {import('@grafana/data').InterpolateFunction} interpolate
 */

setDataSourceSrv({ get: async () => dataSource, getInstanceSettings: () => dataSource });
sceneUtils.registerRuntimeDataSource({ dataSource });
standardTransformersRegistry.setInit(() => [...new Set(Object.values(standardTransformers)), partitionByValues].map((transformer) => (
  { ...transformer, transformation: async () => transformer }
)));

/** @param {import('@grafana/schema').VariableModel} model */
function newVariable({ type, name, query: text, current, multi, includeAll, allowCustomValue, datasource, refresh }) {
  const state = {
    name, query: text, value: current?.value ?? '', text: current?.text ?? '', isMulti: multi, includeAll, defaultToAll: includeAll, allowCustomValue,
  };
  return type === 'custom' ? new CustomVariable(state) : new QueryVariable({ ...state, datasource, refresh });
}

/** @type {{models: PanelModel[], scene: EmbeddedScene, close: () => void} | undefined} */
let dashboard;

/**
 * Opens a dashboard as if its address ended in search.
 * @param {import('@grafana/schema').Dashboard} model
 * @param {string} search
 */
export function open(model, search) {
  dashboard?.close();
  const variables = model.templating.list.map(newVariable);
  const scene = new EmbeddedScene({
    $timeRange: new SceneTimeRange(model.time), $variables: new SceneVariableSet({ variables }), body: new SceneCanvasText({ text: '' }),
  });
  for (const variable of variables) variable.urlSync.updateFromUrl(Object.fromEntries(new URLSearchParams(search)));
  dashboard = { models: model.panels, scene, close: scene.activate() };
  return show();
}

/** Does what the open dashboard does when its refresh interval has passed. */
export function refresh() {
  dashboard.scene.state.$timeRange.onRefresh();
  return show();
}

async function show() {
  const set = dashboard.scene.state.$variables;
  const { variables } = set.state;
  do {
    await new Promise((resolve) => setTimeout(resolve, 10));
  } while (variables.some((variable) => set.isVariableLoadingOrWaitingToUpdate(variable)));
  const failed = variables.find((variable) => variable.state.error);
  if (failed) throw new Error(`variable ${failed.state.name}: ${failed.state.error}`);

  /** @type {LoadedPanel[]} */
  const panels = [];
  for (const model of dashboard.models) {
    const copies = model.repeat ? [set.getByName(model.repeat).getValue()].flat().map((value) => ({ [model.repeat]: { value, text: value } })) : [{}];
    for (const repeated of copies) panels.push(await load(model, repeated));
  }
  const drawn = await draw(panels);
  return {
    variables: Object.fromEntries(variables.map((variable) => [variable.state.name, String(variable.getValue())])),
    panels: panels.map(({ model, title, rows, seconds, frames }, i) => (
      { type: model.type, title, rows, seconds, fields: describe(frames), ...drawn[i] }
    )),
  };
}

/**
 * @param {PanelModel} model
 * @param {import('@grafana/data').ScopedVars} repeated
 * @returns {Promise<LoadedPanel>}
 */
async function load(model, repeated) {
  /** @type {import('@grafana/data').InterpolateFunction} */
  const interpolate = (text, scoped, format) => sceneGraph.interpolate(dashboard.scene, text, { ...repeated, ...scoped }, format);
  const began = performance.now();
  const answer = await query(interpolate(model.targets[0].rawSql));
  const seconds = (performance.now() - began) / 1000;
  const rows = Array.from({ length: answer.length }, (_, i) => Object.fromEntries(answer.fields.map(({ name, values }) => [name, String(values[i] ?? '')])));
  const missing = model.transformations[0].options.include.names.find((name) => rows.length > 0 && !(name in rows[0]));
  if (missing) throw new Error(`"${model.title}" gets no column ${missing}`);

  const data = await lastValueFrom(transformDataFrame(model.transformations, [answer], { interpolate }));
  const fieldConfig = { overrides: [], ...model.fieldConfig };
  const frames = applyFieldOverrides({ data, fieldConfig, fieldConfigRegistry: fieldOptions(fieldConfig), replaceVariables: interpolate, theme, timeZone: 'utc' });
  cacheFieldDisplayNames(frames);
  return { model, title: interpolate(model.title, {}, 'text'), rows, seconds, frames, interpolate };
}

/**
 * Lists what a reader would see of each field.
 * @param {DataFrame[]} frames
 */
function describe(frames) {
  return frames.flatMap((frame) => frame.fields.map((field) => ({
    name: getFieldDisplayName(field, frame, frames),
    type: field.type,
    texts: field.values.map((value) => formattedValueToString(field.display(value))),
    colors: field.values.map((value) => field.display(value).color),
    link: field.getLinks({ valueRowIndex: 0 })[0]?.href,
  })));
}
