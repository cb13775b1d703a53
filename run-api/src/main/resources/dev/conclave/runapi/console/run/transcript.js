import { fill, h } from '../kit/dom.js';
import { count, duration, joined, words } from '../kit/format.js';
import { markdown } from '../kit/markdown.js';
import { artifact, button, longText } from '../kit/widgets.js';

const PAGE = 100;
const NEAR_END_PX = 24;
const MAX_PROSE = 8000;
const COMPARED = 200;

/**
 * An agent's messages. At most a page of them is in the document, however many there are. It follows the newest until
 * the reader scrolls or pages away from them.
 */
export function transcript(name, lines) {
  const list = h('ol.transcript', { tabindex: 0, 'aria-label': `Messages of ${name}` });
  const place = h('span.muted');
  const turn = (label, to) => button(label, () => turnTo(to()), '.link', { 'aria-label': `${label} messages of ${name}` });
  const pages = h('div.row.pages', place,
    turn('First', () => 0), turn('Earlier', () => from - PAGE), turn('Later', () => from + PAGE), turn('Latest', () => Infinity));
  let wanted = '';
  let known;
  let matches = [];
  let scanned = 0;
  let from = 0;
  let following = true;

  list.addEventListener('scroll', () => {
    const atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < NEAR_END_PX;
    following = atEnd && (following || from + PAGE >= matches.length);
  }, { passive: true });
  const keepUp = () => following && list.scrollTo(0, list.scrollHeight);
  new ResizeObserver(keepUp).observe(list);

  /** Keeps the rows that stay, and with them the reader's selection. */
  function showFrom(first) {
    const leaving = first - from;
    if (leaving < 0 || leaving >= list.childElementCount) list.replaceChildren();
    else for (let row = 0; row < leaving; row += 1) list.firstChild.remove();
    from = first;
    list.append(...matches.slice(from + list.childElementCount, from + PAGE).map(rowOf));
    pages.hidden = matches.length <= PAGE;
    fill(place, `${count(from + 1)}–${count(from + list.childElementCount)} of ${count(matches.length)}`);
    keepUp();
  }

  const lastPage = () => Math.max(0, matches.length - PAGE);

  function turnTo(first) {
    following = first === Infinity;
    showFrom(Math.max(0, Math.min(first, lastPage())));
    if (!following) list.scrollTop = 0;
  }

  return {
    element: h('div.messages', list, pages),
    /** The answer has a place of its own, so a message that only says it is left out. */
    update(search, placeholder, answer) {
      list.dataset.empty = search ? 'No message matches.' : placeholder;
      if (search !== wanted || answer !== known) {
        [wanted, known, matches, scanned, from, following] = [search, answer, [], 0, 0, true];
      } else if (scanned === lines.length && lines.length > 0) {
        return;
      }
      if (scanned === 0) list.replaceChildren();
      for (; scanned < lines.length; scanned += 1) {
        const line = lines[scanned];
        if (wanted ? line.text.toLowerCase().includes(wanted) : !says(line, answer)) matches.push(line);
      }
      showFrom(following ? lastPage() : from);
    },
  };
}

function says({ kind, text }, answer) {
  return answer !== undefined && (kind === 'text' || kind === 'result') && text.trim().slice(0, COMPARED) === answer.trim().slice(0, COMPARED);
}

function rowOf({ kind, text, prose, tool, artifacts = [], observed, time }) {
  const failed = tool?.failed || Boolean(tool?.exit_code);
  const label = labelOf(kind, tool, failed);
  return h('li', { 'data-kind': kind, 'data-observed': observed, 'data-failed': failed, title: time },
    label && h('span.label', label),
    prose && text.length <= MAX_PROSE ? markdown(text) : longText('div', text.trimEnd(), 600),
    artifacts.map((one) => artifact(one)));
}

function labelOf(kind, tool, failed) {
  if (kind === 'tool_call') return tool?.name ?? 'tool';
  if (kind !== 'tool_result') return kind === 'text' ? '' : words(kind);
  return joined(tool?.exit_code != null ? `exit ${tool.exit_code}` : failed && 'failed', tool?.duration_ms != null && duration(tool.duration_ms));
}
