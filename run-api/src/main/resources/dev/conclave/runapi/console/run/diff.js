import { fill, h } from '../kit/dom.js';
import { bytes, count, plural, shorten } from '../kit/format.js';
import { artifact, badge, button, disclosure, note } from '../kit/widgets.js';
import { artifactText } from '../server/api.js';

const MAX_BYTES = 8 * 1024 * 1024;
const LINES_AT_ONCE = 1000;
const LINE_CHARACTERS = 2000;
const MAX_HEADER_LINES = 8;
const KINDS = { '+': 'added', '-': 'removed', ' ': 'same' };

/** The agents' patches, with the winner's first and open. */
export function changes(signal) {
  const element = h('div.stack');
  const shown = new Map();
  return {
    element,
    show(run) {
      for (const agent of run.agents) {
        const patch = agent.artifacts?.find(({ name, bytes: size }) => name === 'changes.patch' && size > 0);
        const won = run.result?.winner === agent.name;
        const key = patch && `${patch.sha256} ${won}`;
        if (shown.get(agent.name)?.key === key) continue;
        shown.get(agent.name)?.card?.remove();
        const card = patch && patchCard(agent, patch, won, signal);
        shown.set(agent.name, { key, card });
        if (card) element[won ? 'prepend' : 'append'](card);
      }
    },
  };
}

/** The patch is fetched when its card is opened. */
function patchCard(agent, patch, isWinner, signal) {
  const summary = h('span.row', h('strong', agent.name), isWinner && badge('winner', '★ winner'),
    agent.lines_added != null && [h('span.plus', `+${count(agent.lines_added)}`), h('span.minus', `−${count(agent.lines_removed ?? 0)}`)],
    h('span.muted.fine', agent.branch));
  return h('div.card.flush.patch', disclosure(summary, () => {
    const body = h('div', h('p.muted', 'Loading…'));
    if (patch.bytes > MAX_BYTES) {
      fill(body, h('p.muted', `A patch of more than ${bytes(MAX_BYTES)} is not shown. `, artifact(patch)));
    } else {
      artifactText(patch.sha256, signal).then((text) => fill(body, diff(parse(text))), (fault) => fill(body, note('bad', fault.message)));
    }
    return body;
  }, isWinner));
}

/** The rows of a patch in git's format. Every line is shown but blob ids, repeated names and binary data. */
function parse(text) {
  const rows = [];
  let state = 'header';
  let before = 0;
  let after = 0;
  for (const line of text.replace(/\n$/, '').split('\n')) {
    const hunk = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(line);
    const kind = state === 'hunk' && KINDS[line[0]];
    if (line.startsWith('diff --git ')) {
      state = 'header';
      rows.push({ kind: 'file', text: /^diff --git a\/(.+) b\/\1$/.exec(line)?.[1] ?? line.slice('diff --git '.length) });
    } else if (hunk) {
      [state, before, after] = ['hunk', Number(hunk[1]), Number(hunk[2])];
      rows.push({ kind: 'meta', text: line });
    } else if (kind) {
      rows.push({ kind, text: line, before: kind !== 'added' && before++, after: kind !== 'removed' && after++ });
    } else if (state !== 'binary' && !repeats(line, rows)) {
      rows.push({ kind: 'meta', text: line });
      if (line === 'GIT binary patch') state = 'binary';
    }
  }
  return rows;
}

/** Whether a header line only says again what the file's row says. */
function repeats(line, rows) {
  const file = rows.slice(-MAX_HEADER_LINES).findLast(({ kind }) => kind === 'file')?.text;
  return line.startsWith('index ') || [`--- a/${file}`, `+++ b/${file}`, '--- /dev/null', '+++ /dev/null'].includes(line);
}

function diff(rows) {
  const element = h('div.diff', { tabindex: 0 });
  const more = h('p');
  function extend() {
    const shown = element.childElementCount;
    element.append(...rows.slice(shown, shown + LINES_AT_ONCE).map(({ kind, text, before, after }) =>
      h(`div.${kind}`, h('span.number', before), h('span.number', after), h('span', shorten(text, LINE_CHARACTERS)))));
    const left = rows.length - element.childElementCount;
    fill(more, left > 0 && button(`Show more (${plural(left, 'line')})`, extend, '.link', { 'data-key': 'more' }));
  }
  extend();
  return [element, more];
}
