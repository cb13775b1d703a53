// What surrounds every page: the navigation, the theme, and banners for freezes, faults and approvals.
import { h, slot } from './kit/dom.js';
import { dropDrafts } from './kit/drafts.js';
import { button, note, runLink, time, toasts } from './kit/widgets.js';
import { postJson } from './server/api.js';
import { platform } from './server/platform.js';
import { session } from './server/session.js';

const THEME = 'conclave.theme';
const THEMES = ['auto', 'light', 'dark'];
const MAX_APPROVALS = 5;
const SECTIONS = { runs: 'Runs', batches: 'Batches', spend: 'Spend', audit: 'Audit', system: 'System', settings: 'Settings' };

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? 'auto';
}

export function shell(signal) {
  const main = h('main', { tabindex: -1 });
  const links = Object.entries(SECTIONS).map(([name, label]) => h('a', { href: `#/${name}`, 'data-key': name }, label));
  const banner = slot('aside.banners', banners);
  platform.start(signal);
  platform.watch(signal, ({ status, approvals, fault }) => banner.set({
    fault,
    approvals,
    problems: status?.problems,
    frozen: status?.frozen,
    allDrained: status?.managers.length > 0 && status.managers.every(({ drained }) => drained),
  }));
  return {
    element: h('div',
      h('button.skip', { onclick: () => main.focus() }, 'Skip to the content'),
      h('header.top',
        h('a.brand', { href: '#/runs' }, h('img', { src: 'console/icon.svg', alt: '' }), 'Conclave'),
        h('nav', { 'aria-label': 'Sections' }, links),
        h('div.row', whoIsIn(), themeButton(), button('Log out', logOut, '.quiet'))),
      banner.element, main, toasts),
    show(section, page) {
      links.forEach((link) => link.setAttribute('aria-current', link.dataset.key === section ? 'page' : 'false'));
      const focused = main.contains(document.activeElement) && document.activeElement.id;
      main.replaceChildren(page);
      ((focused && document.getElementById(focused)) || main).focus({ preventScroll: true });
      scrollTo(0, 0);
    },
  };
}

function logOut() {
  dropDrafts();
  session.end();
}

function banners({ fault, approvals = [], problems = [], frozen = [], allDrained }) {
  if (fault) return note('bad', fault, ' What you see may be out of date.');
  // A freeze and a drain have banners of their own, with a link.
  const others = problems.filter((problem) => !/conclave un(freeze|drain)$/.test(problem));
  const link = (page, label) => session.may('administer') && h('a', { href: `#/${page}` }, label);
  return [
    approvals.slice(0, MAX_APPROVALS).map(approval),
    approvals.length > MAX_APPROVALS && note('accent', `${approvals.length - MAX_APPROVALS} more requests wait behind these.`),
    others.length > 0 && note('bad', others.join(' ')),
    frozen.map(({ profile, actor }) =>
      note('warn', `${profile ? `The profile ${profile}` : 'Everything'} is frozen by ${actor}. `,
        'No agent starts and no request passes. ', link('settings', 'Go to the switch'))),
    allDrained && note('warn', 'Every sandbox manager is drained, so new agents wait. ', link('system', 'Go to the managers')),
  ];
}

function approval({ run_id: run, agent, host, port, expires_at: expiry }) {
  const entry = `${host.includes(':') ? `[${host}]` : host}:${port}`;
  const decide = (label, classes) => button(label, () => postJson(`runs/${run}/${label.toLowerCase()}`, { host: label === 'Allow' ? entry : host })
    .finally(() => platform.refresh()), classes, { 'aria-label': `${label} ${host} for ${run}`, 'data-key': `${label} ${run} ${host}` });
  return note('accent', `The agent ${agent} of `, runLink(run), ' asks for ', h('strong', entry), ', and waits until ', time(expiry), '. ',
    session.may('run') && [decide('Allow', '.small'), ' ', decide('Deny', '.small.danger')]);
}

function whoIsIn() {
  const { id, role } = session.caller;
  return h('span.caller.muted', id === role ? id : `${id} (${role})`);
}

function themeButton() {
  const label = () => `Theme: ${document.documentElement.dataset.theme}`;
  const control = button(label(), () => {
    localStorage.setItem(THEME, THEMES[(THEMES.indexOf(document.documentElement.dataset.theme) + 1) % THEMES.length]);
    applyTheme();
    control.textContent = label();
  }, '.quiet');
  return control;
}
