// The parts of Grafana that its npm packages lack, written from its documentation.
import {
  FieldConfigOptionsRegistry, dataLinksOverrideProcessor, displayNameOverrideProcessor, identityOverrideProcessor,
  numberOverrideProcessor, stringOverrideProcessor, toDataFrame, valueMappingsOverrideProcessor,
} from '@grafana/data';
import { sceneGraph } from '@grafana/scenes';
import { map } from 'rxjs';

/** @typedef {import('@grafana/data').DataFrame} DataFrame */

/**
 * Runs SQL through the test's server. As from the Postgres plugin, no rows also means no fields.
 * @param {string} sql
 * @returns {Promise<DataFrame>}
 */
export async function query(sql) {
  const answer = await fetch('query', { method: 'POST', body: sql });
  if (!answer.ok) throw new Error(await answer.text());
  /** @type {{name: string, type: string, values: ?(?string)[]}[]} */
  const columns = await answer.json();
  const fields = columns.filter((column) => column.values).map(({ name, type, values }) => (
    { name, type, config: {}, values: values.map((text) => (text === null ? null : parsers[type](text))) }
  ));
  return toDataFrame({ refId: 'A', fields });
}

/** @type {Record<string, (text: string) => number | boolean | string>} */
const parsers = { number: Number, time: Date.parse, boolean: (text) => text === 't', string: String };

export const dataSource = {
  uid: 'smfarm',
  type: 'grafana-postgresql-datasource',
  /**
   * @param {string} sql
   * @param {{scopedVars: import('@grafana/data').ScopedVars}} options
   */
  async metricFindQuery(sql, { scopedVars }) {
    const frame = await query(sceneGraph.interpolate(scopedVars.__sceneObject.value.valueOf(), sql, scopedVars));
    if (frame.fields.length === 0) throw new Error('the Postgres plugin fails on a variable without rows');
    return frame.fields[0].values.map((text) => ({ text }));
  },
};

/**
 * Makes a frame for each value of one field, and labels the other fields with that value.
 * @type {import('@grafana/data').DataTransformerInfo<{fields: string[]}>}
 */
export const partitionByValues = {
  id: 'partitionByValues',
  name: 'Partition by values',
  operator: ({ fields: [name] }) => map((frames) => frames.flatMap((frame) => {
    const keys = frame.fields.find((field) => field.name === name)?.values ?? [];
    return [...new Set(keys)].map((key) => toDataFrame({
      fields: frame.fields.filter((field) => field.name !== name).map((field) => (
        { ...field, state: null, labels: { [name]: key }, values: field.values.filter((_, i) => keys[i] === key) }
      )),
    }));
  })),
};

const standardOptions = {
  unit: stringOverrideProcessor,
  noValue: stringOverrideProcessor,
  min: numberOverrideProcessor,
  decimals: numberOverrideProcessor,
  displayName: displayNameOverrideProcessor,
  links: dataLinksOverrideProcessor,
  mappings: valueMappingsOverrideProcessor,
  color: identityOverrideProcessor,
};

/**
 * Lists the standard options of a field, and those of the panel's own that it uses.
 * @param {import('@grafana/data').FieldConfigSource} config
 */
export function fieldOptions({ defaults, overrides }) {
  const custom = new Set([
    ...Object.keys(defaults.custom ?? {}).map((key) => `custom.${key}`),
    ...overrides.flatMap((override) => override.properties.map(({ id }) => id)),
  ].filter((id) => !(id in standardOptions)));
  const option = (/** @type {string} */ id) => ({
    id, name: id, path: id.replace('custom.', ''), isCustom: custom.has(id), shouldApply: () => true,
    process: standardOptions[id] ?? identityOverrideProcessor, settings: { expandTemplateVars: true },
  });
  for (const id of custom) {
    if (!id.startsWith('custom.')) throw new Error(`unknown field option ${id}`);
  }
  return new FieldConfigOptionsRegistry(() => [...Object.keys(standardOptions), ...custom].map(option));
}
