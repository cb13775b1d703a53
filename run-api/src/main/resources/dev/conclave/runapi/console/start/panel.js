// The agents of a new run: one row for each kind, so that a panel can be mixed and have tiers.
import { DRIVERS } from '../drivers.js';
import { fill, h } from '../kit/dom.js';
import { field } from '../kit/forms.js';
import { button } from '../kit/widgets.js';

export function panel(kept) {
  const element = h('div.stack');
  let rows;
  const values = () => rows.map((row) => row.values());
  const keep = () => kept.keep({ agents: values() });

  function show(entries) {
    rows = entries.map(rowOf);
    const change = (next) => {
      show(next);
      keep();
    };
    fill(element,
      rows.map((row, index) => h('div.filters.member', { role: 'group', 'aria-label': `Entry ${index + 1}` }, row.elements,
        rows.length > 1 && h('div.row', button('Remove', () => change(values().toSpliced(index, 1)), '.quiet', { 'data-key': 'add' })))),
      h('div.row', button('Add another kind of agent', () => change([...values(), { replicas: '1' }]), '.small', { 'data-key': 'add' }),
        h('span.muted.fine', 'A later tier starts only if the earlier ones have not settled the task.')));
  }
  show(kept.read().agents ?? [{ replicas: '3' }]);
  element.addEventListener('input', keep);
  return {
    element,
    values,
    fields: () => rows.flatMap((row) => Object.values(row.fields)),
    fieldOf(path) {
      const [, index, key] = path.split(/\W+/);
      const found = rows[index]?.fields[key];
      return found?.element.hidden ? undefined : found;
    },
    /** The server would advise a list in YAML, which is not what this field takes. */
    errors: () => values().flatMap(({ command }, index) =>
      (command === '' ? [{ field: `agents[${index}].command`, message: 'type the command to run, such as wc -l data.csv' }] : [])),
  };
}

function rowOf(entry, index) {
  const input = (key, label, more) => [key, field(`${key}-${index}`, label, { value: entry[key], ...more })];
  const fields = Object.fromEntries([
    input('driver', 'Driver', { options: Object.fromEntries(DRIVERS.map(({ name, title }) => [name, title])), oninput: () => adapt() }),
    input('model', 'Model', { placeholder: 'The default' }),
    input('command', 'Command', { hint: 'Run by sh -c.' }),
    input('replicas', 'Agents', { inputmode: 'numeric', placeholder: '1' }),
    input('tier', 'Tier', { inputmode: 'numeric', placeholder: '1' }),
  ]);
  function adapt() {
    const { keys } = DRIVERS.find(({ name }) => name === fields.driver.value);
    fields.model.element.hidden = !keys.includes('model');
    fields.command.element.hidden = !keys.includes('command');
  }
  adapt();
  return {
    fields,
    elements: Object.values(fields).map(({ element }) => element),
    values: () => Object.fromEntries(Object.entries(fields).filter(([, one]) => !one.element.hidden).map(([key, one]) => [key, one.value])),
  };
}
