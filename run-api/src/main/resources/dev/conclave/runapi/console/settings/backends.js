import { editor } from '../kit/dialog.js';
import { h } from '../kit/dom.js';
import { count, duration } from '../kit/format.js';
import { field } from '../kit/forms.js';
import { badge, button } from '../kit/widgets.js';
import { session } from '../server/session.js';

const LIMITS = { memory_mb: 'memory', cpus: 'CPU', processes: 'number of processes', workspace_bytes: 'workspace size' };
const PRICE = new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD', maximumFractionDigits: 9 });

export const backendCards = ({ backends, managers }, actions) => backends.map((backend) => backendCard(backend, managers, actions));

function backendCard(backend, managers, actions) {
  const { alias, is_default: isDefault, is_active: isActive, cost_per_minute: price, max_concurrent: limit } = backend;
  const live = managers.flatMap(({ attempts }) => attempts).filter((attempt) => attempt.backend === alias).length;
  const facts = {
    [session.may('oversee') ? 'Sandboxes' : 'Your sandboxes']: limit == null ? `${live} now, no limit` : `${live} now, ${count(limit)} at most`,
    Template: backend.default_template && h('code', backend.default_template),
    'Key from': backend.api_key_env && h('code', backend.api_key_env),
    'Time-out': duration(backend.default_timeout_seconds * 1000),
    Memory: `${count(backend.default_memory_mb)} MiB`,
  };
  return h(`article.card.backend${isDefault ? '.chosen' : ''}`, { 'aria-label': alias },
    h('div.heading',
      h('div.row', h('h3', backend.display_name), backend.display_name.toLowerCase() !== alias && h('code.muted', alias)),
      h('div.row', isDefault && badge('default'), badge(isActive ? (backend.configured ? 'ready' : 'unavailable') : 'switched_off'))),
    h('p.price', price > 0 ? [PRICE.format(price), h('span.muted', ' a minute')] : 'Free'),
    h('dl', Object.entries(facts).map(([name, value]) => value && [h('dt', name), h('dd', value)])),
    findings(alias, managers),
    actions.editable && h('footer.row', controls(backend, actions)));
}

/** What the managers found when they last tried it. Those that found the same share a line. */
function findings(alias, managers) {
  const states = managers.flatMap(({ node, backends }) => backends.filter((state) => state.alias === alias).map((state) => ({ node, ...state })));
  if (states.length === 0) return h('p.muted.fine', 'No live sandbox manager has tried it.');
  const unenforced = new Set(states.filter(({ ready }) => ready).flatMap((state) => state.unenforced));
  return [
    [...Map.groupBy(states, ({ detail }) => detail)].map(([detail, same]) =>
      h('p.muted.fine.text', managers.length > 1 && `${same.map(({ node }) => node).join(', ')}: `, detail)),
    unenforced.size > 0 && h('p.fine', h('strong', 'Cannot fully enforce: '), [...unenforced].map((name) => LIMITS[name] ?? name).join(', ')),
  ];
}

function controls(backend, actions) {
  const { alias, is_default: isDefault, is_active: isActive } = backend;
  const control = (label, action, key = label) =>
    button(label, action, '.small', { 'aria-label': `${label}: ${alias}`, 'data-key': `${alias} ${key}` });
  // The button goes once it has done its work, so the keyboard is left on one that stays.
  const editButton = control('Edit', () => edit(backend, actions));
  function makeDefault() {
    editButton.focus();
    return actions.setBackend(alias, { is_default: true });
  }
  return [
    !isDefault && isActive && alias !== 'process' && control('Make default', makeDefault),
    editButton,
    !isDefault && control(isActive ? 'Switch off' : 'Switch on', () => actions.setBackend(alias, { is_active: !isActive }), 'switch'),
  ];
}

function edit(backend, { setBackend, signal }) {
  const input = (name, label, more) => field(name, label, { value: String(backend[name] ?? ''), ...more });
  editor(`Backend ${backend.alias}`, [
    input('display_name', 'Name'),
    input('cost_per_minute', 'USD a minute', { inputmode: 'decimal', hint: 'Counts against a run’s budget.' }),
    input('max_concurrent', 'Sandboxes at once', { inputmode: 'numeric', placeholder: 'No limit', hint: 'Over all runs.' }),
    input('default_timeout_seconds', 'Time-out in seconds', { inputmode: 'numeric' }),
    input('default_memory_mb', 'Memory in MiB', { inputmode: 'numeric' }),
    backend.default_template && input('default_template', 'Image or template'),
    backend.api_key_env && input('api_key_env', 'Variable with the key', { hint: 'Its name, not the key itself.' }),
  ].filter(Boolean), (fields) => setBackend(backend.alias, fields), signal);
}
