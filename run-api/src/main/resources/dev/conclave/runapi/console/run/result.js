import { h } from '../kit/dom.js';
import { joined } from '../kit/format.js';
import { badge, longText, table } from '../kit/widgets.js';

const PENDING = {
  queued: 'The run waits for a free sandbox, or for a freeze to be lifted.',
  running: 'The result comes when every agent has ended.',
  paused: 'The run is paused. Its agents and their clocks stand still.',
  synthesizing: 'The agents have ended, and their answers are being weighed.',
  cancelled: 'The run was cancelled, so it has no result.',
};

export function resultOf({ status, result }) {
  if (!result) return [h('h2', 'Result'), h('p.muted', PENDING[status])];
  const list = (title, items = [], classes = '') =>
    items.length > 0 && h(`div${classes}`, h('h3.label', title), h('ul', items.map((item) => longText('li', item, 400))));
  return [
    h('div.heading', h('h2', 'Result'), h('span.muted.fine', joined(result.strategy, result.winner && `won by ${result.winner}`))),
    result.final_answer && longText('div.answer', result.final_answer),
    longText('p.muted', result.summary),
    result.standings?.length > 0 && table({
      Agent: (row) => row.agent,
      Outcome: (row) => badge(row.outcome),
      Why: (row) => row.reason,
    }, result.standings),
    list('Dissent', result.dissenting_views, '.dissent'),
    list('Key insights', result.key_insights),
    result.recommendation && h('div', h('h3.label', 'Recommendation'), longText('p', result.recommendation)),
    list('Open questions', result.follow_up_questions),
  ];
}
