import { h, slot } from '../kit/dom.js';
import { cost, duration, plural, usd } from '../kit/format.js';
import { address, badge, meter, stateOf } from '../kit/widgets.js';

const UNANSWERED = ['running', 'paused', 'stopping', 'queued', 'failed', 'cancelled', 'skipped'];

const figure = (label, draw) => slot('div.card.figure', (data) => {
  const [value, ...more] = draw(data);
  return [h('h2.label', label), h('div.value', value), more];
});

const remark = (text) => h('p.muted.fine', text);

/** The row of figures. Each is drawn by itself, so that the ticking clock does not replace a link under the pointer. */
export function figures(id) {
  const spend = figure('Spend', ({ budget, ...spent }) => [
    [cost(spent), budget != null && h('span.muted', ` of ${usd(budget)}`)],
    budget > 0 && meter('Budget spent', spent.cost_usd, budget),
    budget == null && remark('No budget'),
    spent.cost_complete === false && remark('Not everything could be priced'),
  ]);
  const clock = figure('Time', ({ elapsed, paused, events }) =>
    [duration(elapsed - paused), remark(plural(events, 'event')), paused > 0 && remark(`and ${duration(paused)} paused`)]);
  const answered = figure('Answered', (statuses) => {
    const having = (status) => statuses.filter((one) => one === status).length;
    return [
      [having('succeeded'), h('span.muted', ` of ${statuses.length}`)],
      remark(UNANSWERED.filter(having).map((status) => `${having(status)} ${status}`).join(', ')),
    ];
  });
  const consensus = figure('Consensus', ({ level, confidence }) =>
    [level ? badge(level) : '–', confidence != null && remark(`${confidence} % confidence`)]);
  const denied = figure('Denied hosts', (hosts) => [hosts.length, h('div.hosts.fine', hosts.map((host) =>
    h('a', { href: address('/audit', { run_id: id, host, decision: 'denied' }), 'data-key': host }, host)))]);
  return {
    element: h('div.figures', [spend, clock, answered, consensus, denied].map(({ element }) => element)),

    show(run, times) {
      spend.set({ budget: run.max_cost_usd, cost_usd: run.cost_usd, cost_complete: run.cost_complete });
      clock.set(times);
      answered.set(run.agents.map(stateOf));
      consensus.set({ level: run.result?.consensus_level, confidence: run.result?.confidence });
      denied.set(run.denied_hosts);
    },
  };
}
