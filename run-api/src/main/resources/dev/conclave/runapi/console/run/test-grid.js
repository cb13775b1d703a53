import { h } from '../kit/dom.js';
import { button } from '../kit/widgets.js';

/** Which patch passed whose tests. Each candidate has `found`, the findings of its check. */
export function testGrid(candidates, showCheck) {
  // Candidates with the very same patch share a check, and their tests are the same.
  const authors = [...Map.groupBy(candidates, ({ patch }) => patch.sha256).values()].map(([first]) => first).filter(({ found }) => found.has_tests);
  const cell = (candidate, whose, trial) => {
    const [tone, text] = verdictOf(trial);
    return h('td', trial
      ? button(text, () => showCheck(candidate), `.badge.${tone}`, { 'aria-label': `${candidate.name} on ${whose}: ${text}`, 'data-key': `${candidate.name} ${whose}` })
      : h('span.muted', text));
  };
  return h('div.card.flush.scroller.test-grid', { tabindex: 0 }, h('table',
    h('thead', h('tr', h('th', { scope: 'col' }, 'Patch'), h('th', { scope: 'col' }, 'The check'),
      authors.map(({ name }) => h('th', { scope: 'col' }, `Tests of ${name}`)))),
    h('tbody', candidates.map((candidate) => h('tr', h('th', { scope: 'row' }, candidate.name),
      cell(candidate, 'the check', { passed: candidate.found.passed }),
      authors.map(({ name, patch }) => cell(candidate, `the tests of ${name}`,
        patch.sha256 === candidate.patch.sha256 ? candidate.found.own : candidate.found.rivals?.[patch.sha256])))))));
}

function verdictOf(trial) {
  if (!trial) return ['plain', 'not run'];
  const passed = trial.new_passed?.length ?? 0;
  const total = passed + Object.keys(trial.new_failed ?? {}).length;
  const tally = total > 0 ? `, ${passed} of ${total}` : '';
  if (trial.passed) return ['good', `passed${tally}`];
  if (trial.stopped) return ['warn', 'out of time'];
  return trial.missing?.length > 0 ? ['warn', `lacks ${trial.missing[0]}`] : ['bad', `failed${tally}`];
}
