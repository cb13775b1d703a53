// Markdown as DOM nodes. The library only splits the text into tokens: nothing here ever becomes markup.
import { Lexer } from '../lib/marked.js';
import { h } from './dom.js';
import { shorten } from './format.js';
import { longText } from './widgets.js';

/** Some texts take the parser the square of their length. One with a longer paragraph than this is shown as it is. */
const MAX_PARAGRAPH = 10_000;
const MAX_CHARACTERS = 200_000;
const FENCED = /^```[^]*?^```/gm;
const NEW_BLOCK = /\n(?= {0,3}(?:\r?\n|[-*+] \S))|(?<=\|)\n(?=\|)/;
const ENTITIES = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: '\u00a0' };
const TOP_HEADING = 3;

export function markdown(text) {
  if (text.length > MAX_CHARACTERS || text.replace(FENCED, '').split(NEW_BLOCK).some(({ length }) => length > MAX_PARAGRAPH)) {
    return longText('div', text, MAX_CHARACTERS);
  }
  try {
    return h('div.markdown', nodesOf(Lexer.lex(text, { gfm: true, breaks: true })));
  } catch {
    // It is nested more deeply than the stack allows.
    return longText('div', text, MAX_CHARACTERS);
  }
}

const nodesOf = (tokens) => tokens.map((token) => (Object.hasOwn(NODES, token.type) ? NODES[token.type](token) : token.raw));

const wrapped = (tag) => ({ tokens }) => h(tag, nodesOf(tokens));

const cell = (tag) => ({ tokens, align }) => h(tag, { 'data-align': align }, nodesOf(tokens));

const NODES = {
  space: () => null,
  def: ({ raw }) => h('p.muted.fine', raw),
  paragraph: wrapped('p'),
  blockquote: wrapped('blockquote'),
  strong: wrapped('strong'),
  em: wrapped('em'),
  del: ({ raw, tokens }) => (raw.startsWith('~~') ? h('del', nodesOf(tokens)) : ['~', nodesOf(tokens), '~']),
  heading: ({ depth, tokens }) => h(`h${Math.min(6, depth + TOP_HEADING - 1)}`, nodesOf(tokens)),
  text: ({ tokens, text }) => (tokens ? nodesOf(tokens) : decoded(text)),
  escape: ({ text }) => text,
  html: ({ raw, block }) => (block ? h('p.text', raw.trimEnd()) : raw),
  codespan: ({ text }) => h('code', text),
  code: ({ text }) => h('pre.code.text', text),
  br: () => h('br'),
  hr: () => h('hr'),
  checkbox: ({ checked }) => (checked ? '☑ ' : '☐ '),
  list: ({ ordered, start, items }) => h(ordered ? 'ol' : 'ul', { start: ordered && start }, items.map(wrapped('li'))),
  table: ({ header, rows }) => h('div.scroller', { tabindex: 0 }, h('table',
    h('thead', h('tr', header.map(cell('th')))), h('tbody', rows.map((row) => h('tr', row.map(cell('td'))))))),
  link: ({ href, text, tokens }) => link(href, text, nodesOf(tokens)),
  image: ({ href, text }) => link(href, '', `Image: ${text}`),
};

function decoded(text) {
  return text.replace(/&(?:#(\d{1,5})|#x([\da-f]{1,5})|([a-z]+));/gi, (entity, decimal, hex, name) => {
    if (name) return Object.hasOwn(ENTITIES, name) ? ENTITIES[name] : entity;
    return String.fromCodePoint(decimal ? Number(decimal) : parseInt(hex, 16));
  });
}

/** Only a web address can be followed, and the host is spelled as the browser will ask for it. */
function link(href, text, label) {
  const url = URL.canParse(href) && new URL(href);
  if (!url || !/^https?:$/.test(url.protocol)) return [label, href.replace(/^mailto:/, '') !== text && h('span.muted', ` (${shorten(href, 100)})`)];
  const speaksForItself = `${text}/`.startsWith(`${url.origin}/`) && url.href.startsWith(text);
  return [
    h('a', { href: url.href, title: url.href, target: '_blank', rel: 'noreferrer' }, label),
    !speaksForItself && h('span.muted', ` (${url.host})`),
  ];
}
