import { confirmation, editor } from '../kit/dialog.js';
import { h } from '../kit/dom.js';
import { duration } from '../kit/format.js';
import { field } from '../kit/forms.js';
import { button, empty, table, toast } from '../kit/widgets.js';
import { workflowEffect } from './effects.js';

const ENVIRONMENTS = { local: 'Local', sandbox: 'Sandbox' };
const INHERITED = 'The profile’s';

export function workflowTable({ configs, backends, profiles }, actions) {
  if (configs.length === 0) return empty('No workflows', 'A workflow keeps the defaults that several run files share.');
  const own = (value) => value ?? h('span.muted', '–');
  return h('div.card.flush.workflows', table({
    Workflow: (config) => h('strong.mono', config.workflow_type),
    'Runs in': (config) => environmentSwitch(config, actions),
    Backend: (config) => [backendPicker(config, backends, actions), h('div.caution.fine', workflowEffect(config, { backends, profiles }))],
    Template: ({ template }) => own(template && h('code', template)),
    'At once': (config) => own(config.max_concurrent),
    'Time-out': ({ timeout_seconds: seconds }) => own(seconds && duration(seconds * 1000)),
    ...(actions.editable && { Change: (config) => controls(config, actions) }),
  }, configs));
}

function environmentSwitch({ workflow_type: name, environment }, { editable, setWorkflow }) {
  if (!editable) return ENVIRONMENTS[environment];
  return h('div.segments', { role: 'group', 'aria-label': `Environment of ${name}` }, Object.entries(ENVIRONMENTS).map(([key, label]) =>
    button(label, () => setWorkflow(name, { environment: key }), '.small', { 'aria-pressed': String(key === environment), 'data-key': `${name} ${key}` })));
}

function backendPicker({ workflow_type: name, compute_backend: chosen }, backends, { editable, setWorkflow }) {
  const labelOf = ({ display_name: label, is_active: isActive, configured }) =>
    `${label}${isActive ? (configured ? '' : ' (unavailable)') : ' (switched off)'}`;
  const options = { '': INHERITED, ...Object.fromEntries(backends.map((backend) => [backend.alias, labelOf(backend)])) };
  if (!editable) return options[chosen ?? ''];
  const onchange = () => setWorkflow(name, { compute_backend: picker.value || null }).catch((fault) => {
    picker.value = chosen ?? '';
    toast(name, fault);
  });
  const picker = h('select', { 'aria-label': `Backend of ${name}`, 'data-key': `${name} backend`, onchange },
    Object.entries(options).map(([value, label]) => h('option', { value, selected: value === (chosen ?? '') }, label)));
  return picker;
}

function controls(config, { setWorkflow, removeWorkflow, signal }) {
  const name = config.workflow_type;
  const control = (label, classes, action) => button(label, action, classes, { 'aria-label': `${label}: ${name}`, 'data-key': `${name} ${label}` });
  return h('div.row',
    control('Edit', '.small', () => editor(`Workflow ${name}`, fieldsOf(config), (fields) => setWorkflow(name, fields), signal)),
    control('Remove', '.small.quiet', () =>
      confirmation(`Remove ${name}? Run files that name it will be refused.`, 'Remove', () => removeWorkflow(name), signal)));
}

export function addWorkflow(configs, { setWorkflow, signal }) {
  const refuse = (message) => Promise.reject({ errors: [{ field: 'workflow_type', message }] });
  function save(fields) {
    const name = fields.workflow_type ?? '';
    // The name goes into the path, where the server would not see some wrong ones as a name at all.
    if (!/^[\w-]+$/.test(name)) return refuse('use letters, digits, - and _');
    return configs.some((config) => config.workflow_type === name) ? refuse('is taken; edit that workflow instead') : setWorkflow(name, fields);
  }
  editor('New workflow', [field('workflow_type', 'Name'), ...fieldsOf({})], save, signal, 'Add');
}

function fieldsOf(config) {
  const input = (name, label, more) => field(name, label, { value: String(config[name] ?? ''), ...more });
  return [
    input('template', 'Image or template', { placeholder: INHERITED }),
    input('max_concurrent', 'Agents at once', { inputmode: 'numeric', placeholder: '3', hint: 'In each run.' }),
    input('timeout_seconds', 'Time-out in seconds', { inputmode: 'numeric', placeholder: 'The backend’s' }),
  ];
}
