import { h, slot } from '../kit/dom.js';
import { plural } from '../kit/format.js';
import { badge, button, card, heading, runLink, table } from '../kit/widgets.js';
import { post } from '../server/api.js';
import { platform } from '../server/platform.js';
import { session } from '../server/session.js';

export function systemPage({ signal }) {
  const health = slot('div.row', ({ healthy, active }) =>
    [active != null && h('span.muted', plural(active, 'active run')), badge(healthy ? 'healthy' : 'unhealthy')]);
  const managers = slot('div', managerTable);
  const sandboxes = slot('div', sandboxTable);
  const services = slot('div', (rows) =>
    table({ Service: (row) => row.service, Node: (row) => h('code', row.node), State: () => badge('alive') }, rows));
  const providers = slot('div', providerTable);
  platform.watch(signal, ({ status }) => {
    if (!status) return;
    health.set({ healthy: status.healthy, active: status.active_runs });
    managers.set({ managers: status.managers, drained: status.drained });
    sandboxes.set(status.managers);
    services.set(status.services.toSorted((a, b) => a.service.localeCompare(b.service)));
    providers.set(status.providers);
  });
  return h('div.stack',
    heading('System', health.element),
    card('Sandbox managers', h('p.muted', 'A drained manager finishes its agents and gets no new ones.'), managers.element),
    card(session.may('oversee') ? 'Live sandboxes' : 'Your live sandboxes', sandboxes.element),
    h('div.columns', card('Services', services.element), card('Model providers', providers.element)));
}

/** A drained manager is listed even while it is away, since its drain is waiting for it. */
function managerTable({ managers, drained = [] }) {
  const away = drained.filter(({ node }) => !managers.some((manager) => manager.node === node)).map(({ node }) => ({ node }));
  const rows = [...managers, ...away].map((row) => ({ ...row, drain: drained.find(({ node }) => node === row.node) }));
  if (rows.length === 0) return h('p.muted', 'No sandbox manager is alive, so no agent can start.');
  return table({
    Node: (row) => h('code', row.node),
    State: ({ drain, backends }) => (drain
      ? [badge('drained'), h('span.muted', ` by ${drain.actor} · ${backends ? `${plural(drain.attempts, 'attempt')} left` : 'not running'}`)]
      : badge('alive')),
    Slots: (row) => (row.backends ? `${row.in_use} of ${row.slots} in use` : '–'),
    Ready: (row) => row.backends?.filter(({ ready }) => ready).map(({ alias }) => alias).join(', ') ?? '–',
    ...(session.may('administer') && { Change: drainButton }),
  }, rows);
}

function drainButton({ node, drain }) {
  const label = drain ? 'Undrain' : 'Drain';
  const flip = () => post(`admin/managers/${encodeURIComponent(node)}/${label.toLowerCase()}`).then(() => platform.refresh());
  return button(label, flip, '.small', { 'aria-label': `${label} ${node}`, 'data-key': node });
}

function sandboxTable(managers) {
  const attempts = managers.flatMap((manager) => manager.attempts);
  if (attempts.length === 0) return h('p.muted', 'None at the moment.');
  return table({
    Run: (row) => runLink(row.run_id),
    Agent: (row) => row.agent,
    Attempt: (row) => row.attempt,
    Backend: (row) => row.backend ?? '–',
    Sandbox: (row) => h('code', row.sandbox_id ?? 'starting'),
  }, attempts);
}

function providerTable(providers) {
  return providers.length > 0
    ? table({ Provider: (row) => row.name, API: (row) => h('code', row.api) }, providers)
    : h('p.muted', 'None, so only command agents can run. Set ', h('code', 'ANTHROPIC_API_KEY'), ' or ',
      h('code', 'OPENAI_API_KEY'), ', and restart the server.');
}
