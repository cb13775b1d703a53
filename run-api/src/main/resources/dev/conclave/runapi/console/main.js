// Chooses the page from the address. A page is a function of {id, query, signal} that returns its element, and
// stops all its work when the signal aborts.
import { h } from './kit/dom.js';
import { empty } from './kit/widgets.js';
import { batchesPage, batchPage } from './oversight/batches.js';
import { hostsPage } from './oversight/hosts.js';
import { spendPage } from './oversight/spend.js';
import { auditPage } from './pages/audit.js';
import { loginPage } from './pages/login.js';
import { runsPage } from './pages/runs.js';
import { systemPage } from './pages/system.js';
import { runPage } from './run/page.js';
import { session } from './server/session.js';
import { settingsPage } from './settings/page.js';
import { applyTheme, shell } from './shell.js';
import { newRunPage } from './start/page.js';

const ROUTES = [
  { path: /^\/(?:runs)?$/, section: 'runs', title: 'Runs', page: runsPage },
  { path: /^\/runs\/([\w-]+)$/, section: 'runs', title: 'Run', page: runPage },
  { path: /^\/new$/, section: 'runs', title: 'New run', page: newRunPage },
  { path: /^\/batches$/, section: 'batches', title: 'Batches', page: batchesPage },
  { path: /^\/batches\/([\w-]+)$/, section: 'batches', title: 'Batch', page: batchPage },
  { path: /^\/spend$/, section: 'spend', title: 'Spend', page: spendPage },
  { path: /^\/hosts$/, section: 'audit', title: 'Denied hosts', page: hostsPage },
  { path: /^\/audit$/, section: 'audit', title: 'Audit', page: auditPage },
  { path: /^\/settings$/, section: 'settings', title: 'Settings', page: settingsPage },
  { path: /^\/system$/, section: 'system', title: 'System', page: systemPage },
  { path: /^/, title: 'Not found', page: () => empty('No such page', h('a', { href: '#/runs' }, 'Go to the runs')) },
];

let signedIn = new AbortController();
let visit = new AbortController();
let frame = null;

function showPage() {
  if (!frame) return;
  visit.abort();
  visit = new AbortController();
  const [path, ...query] = (location.hash.slice(1) || '/').split('?');
  const route = ROUTES.find((candidate) => candidate.path.test(path));
  const id = route.path.exec(path)[1];
  document.title = `${route.title} ${id ?? ''} · Conclave`;
  frame.show(route.section, route.page({ id, query: new URLSearchParams(query.join('?')), signal: visit.signal }));
}

function start() {
  visit.abort();
  signedIn.abort();
  signedIn = new AbortController();
  frame = session.token ? shell(signedIn.signal) : null;
  document.title = 'Log in · Conclave';
  document.body.replaceChildren(frame?.element ?? loginPage());
  document.querySelector('#token')?.focus();
  showPage();
}

applyTheme();
addEventListener('hashchange', showPage);
session.watch(start);
