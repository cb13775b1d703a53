import { fill, h } from '../kit/dom.js';
import { filterBar, PERIOD } from '../kit/filters.js';
import { count } from '../kit/format.js';
import { address, empty, heading, note, table, time } from '../kit/widgets.js';
import { get } from '../server/api.js';

export function hostsPage({ query, signal }) {
  const filters = filterBar('/hosts', query, { profile: { label: 'Profile' }, ...PERIOD });
  const results = h('div.stack', h('p.muted', 'Counting…'));
  const columns = {
    Host: ({ host }) => h('a', { href: address('/audit', { host, decision: 'denied', since: query.get('since'), until: query.get('until') }) }, host),
    Ports: (row) => row.denied_ports.join(', '),
    Denied: (row) => count(row.denied),
    Runs: (row) => count(row.runs),
    First: (row) => time(row.first_seen),
    Last: (row) => time(row.last_seen),
  };
  get(`audit/domains?decision=denied&${filters.parameters()}`, signal).then(({ domains, truncated }) => fill(results,
    domains.length > 0 ? h('div.card.flush', table(columns, domains)) : empty('No host was denied', 'A host that an agent is refused shows here.'),
    truncated && note('plain', 'These are the most often denied. Choose a shorter time to see the others.')),
  (fault) => {
    fill(results);
    filters.showFault(fault);
  });
  return h('div.stack', heading('Denied hosts', h('a.button', { href: '#/audit' }, 'All events')), filters.element, results);
}
