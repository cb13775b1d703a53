// The settings say what should be, and the managers' heartbeats say what is. This page shows both.
import { fill, h, slot } from '../kit/dom.js';
import { repeat } from '../kit/repeat.js';
import { button, heading, note } from '../kit/widgets.js';
import { get, put, remove } from '../server/api.js';
import { platform } from '../server/platform.js';
import { session } from '../server/session.js';
import { backendCards } from './backends.js';
import { backendEffects } from './effects.js';
import { freezeCard } from './freeze.js';
import { tokens } from './tokens.js';
import { addWorkflow, workflowTable } from './workflows.js';

const EVERY_MS = 3000;

export function settingsPage({ signal }) {
  const editable = session.may('administer');
  const pathOf = (kind, name) => `settings/${kind}/${encodeURIComponent(name)}`;
  const actions = {
    editable,
    signal,
    setBackend: (alias, fields) => put(pathOf('compute-backends', alias), fields).finally(refresh),
    setWorkflow: (name, fields) => put(pathOf('execution-configs', name), fields).finally(refresh),
    removeWorkflow: (name) => remove(pathOf('execution-configs', name)).finally(refresh),
  };
  const trouble = h('div');
  const cards = slot('div.grid.wide', (state) => backendCards(state, actions));
  const workflows = slot('div', (state) => workflowTable(state, actions));
  const effects = slot('div.stack', backendEffects);
  const access = session.may('oversee') && tokens(editable, signal);
  let backends;
  let profiles;
  let configs = [];
  let managers;
  const showCards = () => backends && managers && cards.set({ backends, managers });
  platform.watch(signal, ({ status }) => {
    managers = status?.managers;
    showCards();
  });
  const refresh = repeat(signal, EVERY_MS, async () => {
    try {
      [{ backends, profiles }, { configs }] = await Promise.all([get('settings/compute-backends', signal), get('settings/execution-configs', signal)]);
      fill(trouble);
      showCards();
      effects.set({ backends, profiles });
      workflows.set({ configs, backends, profiles });
    } catch (fault) {
      if (!backends) fill(trouble, note('warn', `The settings cannot be shown yet. ${fault.message}`));
    }
  });
  const section = (title, help, content, control) =>
    h('section.stack', h('div.heading', h('div', h('h2', title), h('p.muted', help)), control), content);
  return h('div.stack.settings',
    heading('Settings', h('span.muted', editable ? 'A change needs no restart, and is in the audit trail.' : 'Only an admin can change these.')),
    trouble,
    section('Compute backends', 'Where sandboxes run. A run that names none gets the default.', [effects.element, cards.element]),
    section('Workflows', 'Defaults for the runs that name one.', workflows.element,
      editable && button('Add workflow', () => addWorkflow(configs, actions))),
    access && section('Tokens', 'One for each person and each program.', access.element, access.control),
    freezeCard(editable, signal));
}
