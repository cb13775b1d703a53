import { fill, h } from '../kit/dom.js';
import { bytes, plural, shorten } from '../kit/format.js';
import { button, note } from '../kit/widgets.js';
import { artifactText } from '../server/api.js';

const MAX_BYTES = 8 * 1024 * 1024;
const LINES_AT_ONCE = 1000;
const LINE_CHARACTERS = 2000;
const MAX_HEADER_LINES = 8;
const KINDS = { '+': 'added', '-': 'removed', ' ': 'same' };

/** Fetches a patch and shows it. */
export function patchView(patch, signal) {
  if (patch.bytes > MAX_BYTES) return h('p.muted', `A patch of more than ${bytes(MAX_BYTES)} is not shown. Download it.`);
  const body = h('div', h('p.muted', 'Loading…'));
  artifactText(patch.sha256, signal).then((text) => fill(body, diff(parse(text))), (fault) => fill(body, note('bad', fault.message)));
  return body;
}

/** Git puts a name with unusual characters in quotes, and spells its bytes in octal. */
function unquoted(line) {
  const octal = (codes) => new TextDecoder().decode(Uint8Array.from(codes.split('\\').slice(1), (code) => parseInt(code, 8)));
  return line.replace(/"((?:[^"\\]|\\.)*)"/g, (_, name) =>
    name.replace(/((?:\\[0-7]{3})+)|\\(["\\])/g, (__, codes, plain) => plain ?? octal(codes))).trimEnd();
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
      rows.push({ kind: 'file', text: unquoted(line).slice('diff --git '.length).replace(/^a\/(.+) b\/\1$/, '$1') });
    } else if (hunk) {
      [state, before, after] = ['hunk', Number(hunk[1]), Number(hunk[2])];
      rows.push({ kind: 'meta', text: line });
    } else if (kind) {
      rows.push({ kind, text: line, before: kind !== 'added' && before++, after: kind !== 'removed' && after++ });
    } else if (state !== 'binary' && !repeats(unquoted(line), rows)) {
      rows.push({ kind: 'meta', text: unquoted(line) });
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
