import { h } from '../kit/dom.js';
import { joined } from '../kit/format.js';
import { markdown } from '../kit/markdown.js';
import { copyButton, longText } from '../kit/widgets.js';

const PENDING = {
  queued: 'The run waits for a free sandbox, or for a freeze to be lifted.',
  running: 'The result comes when every agent has ended.',
  paused: 'The run is paused. Its agents and their clocks stand still.',
  stopping: 'The run is cancelled, and its sandboxes are being stopped.',
  synthesizing: 'The agents have ended, and their answers are being weighed.',
  cancelled: 'The run was cancelled, so it has no result.',
};

export function resultOf({ state, result }) {
  if (!result) return [h('h2', 'Result'), h('p.muted', PENDING[state])];
  const list = (title, items = [], classes = '') =>
    items.length > 0 && h(`div${classes}`, h('h3.label', title), h('ul', items.map((item) => longText('li', item, 400))));
  const { final_answer: answer, probability } = result;
  return [
    h('div.heading', h('h2', 'Result'), h('div.row',
      h('span.muted.fine', joined(result.strategy, result.winner && `won by ${result.winner}`,
        probability != null && `${Math.round(100 * probability)} % likely to be right`)),
      answer && copyButton('Copy', answer, { 'aria-label': 'Copy the answer' }))),
    answer && h('div.answer', markdown(answer)),
    result.strategy === 'summary' ? markdown(result.summary) : longText('p.muted', result.summary),
    list('Dissent', result.dissenting_views, '.dissent'),
    list('Key insights', result.key_insights),
    result.recommendation && h('div', h('h3.label', 'Recommendation'), markdown(result.recommendation)),
    list('Open questions', result.follow_up_questions),
    list('Not needed', result.skipped?.map(({ agent, reason }) => `${agent}: ${reason}`)),
  ];
}
