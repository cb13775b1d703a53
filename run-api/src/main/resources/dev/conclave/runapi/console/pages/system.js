import { h, slot } from '../kit/dom.js';
import { plural } from '../kit/format.js';
import { field } from '../kit/forms.js';
import { badge, button, card, heading, runLink, table, time } from '../kit/widgets.js';
import { post } from '../server/api.js';
import { platform } from '../server/platform.js';

const LIMITS = { memory_mb: 'memory', cpus: 'CPU', processes: 'number of processes' };

export function systemPage({ signal }) {
  const health = slot('div.row', ({ healthy, active }) =>
    [active != null && h('span.muted', plural(active, 'active run')), badge(healthy ? 'healthy' : 'unhealthy')]);
  const profile = field('freeze-profile', 'Profile to freeze', { placeholder: 'All profiles' });
  const frozen = slot('div.stack', freezes);
  const backends = slot('div.grid.wide', backendCards);
  const sandboxes = slot('div', sandboxTable);
  const services = slot('div', (rows) =>
    table({ Service: (row) => row.service, Node: (row) => h('code', row.node), State: () => badge('alive') }, rows));
  const providers = slot('div', providerTable);
  platform.watch(signal, ({ status }) => {
    if (!status) return;
    health.set({ healthy: status.healthy, active: status.active_runs });
    frozen.set(status.frozen ?? []);
    backends.set(status.managers.flatMap(({ node, backends: all }) => all.map((backend) => ({ node, ...backend }))));
    sandboxes.set(status.managers);
    services.set(status.services.toSorted((a, b) => a.service.localeCompare(b.service)));
    providers.set(status.providers);
  });
  return h('div.stack',
    heading('System', health.element),
    card('Freeze',
      h('p.muted', 'While frozen, no agent starts and no request passes the gateway. New runs are accepted and wait.'),
      frozen.element,
      h('div.filters', profile.element, h('div.row', button('Freeze', () => flip('freeze', profile.value), '.danger')))),
    h('h2', 'Backends'), backends.element,
    card('Live sandboxes', sandboxes.element),
    h('div.columns', card('Services', services.element), card('Model providers', providers.element)));
}

async function flip(action, profile) {
  await post(`admin/${action}?${new URLSearchParams(profile ? { profile } : {})}`);
  platform.refresh();
}

function freezes(frozen) {
  return frozen.map(({ profile, actor, time: since }) => h('div.row',
    badge('frozen'), h('strong', profile ?? 'All profiles'), h('span.muted', `by ${actor} since `, time(since)),
    button('Unfreeze', () => flip('unfreeze', profile), '.small', { 'aria-label': `Unfreeze ${profile ?? 'all profiles'}` })));
}

function backendCards(backends) {
  if (backends.length === 0) return h('p.muted', 'No sandbox manager is alive, so no agent can start.');
  return backends.map(({ alias, ready, detail, unenforced, node }) => h('article.card', { 'aria-label': alias },
    h('div.heading', h('h3', alias), badge(ready ? 'ready' : 'unavailable')),
    h('p.text', detail),
    unenforced.length > 0
      ? h('p', h('strong', 'Cannot fully enforce: '), unenforced.map((limit) => LIMITS[limit] ?? limit).join(', '))
      : ready && h('p', 'Enforces every limit.'),
    h('p.muted.fine', `On ${node}`)));
}

function sandboxTable(managers) {
  const attempts = managers.flatMap((manager) => manager.attempts);
  const slots = managers.reduce((sum, manager) => sum + manager.slots, 0);
  return [
    h('p.muted', `${attempts.length} of ${plural(slots, 'slot')} in use.`),
    attempts.length > 0 && table({
      Run: (row) => runLink(row.run_id),
      Agent: (row) => row.agent,
      Attempt: (row) => row.attempt,
      Backend: (row) => row.backend ?? '–',
      Sandbox: (row) => h('code', row.sandbox_id ?? 'starting'),
    }, attempts),
  ];
}

function providerTable(providers) {
  return providers.length > 0
    ? table({ Provider: (row) => row.name, API: (row) => h('code', row.api) }, providers)
    : h('p.muted', 'None, so only command agents can run. Set ', h('code', 'ANTHROPIC_API_KEY'), ' or ',
      h('code', 'OPENAI_API_KEY'), ', and restart the server.');
}
