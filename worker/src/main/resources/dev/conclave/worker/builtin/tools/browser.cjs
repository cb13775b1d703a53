// Drives one Chromium for the built-in agent. Each line on standard input is a request, and gets one line of JSON.
// Usage: node browser.cjs PLAYWRIGHT_CORE_COMMAND CHROMIUM_COMMAND PROXY
'use strict';

const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const readline = require('node:readline');
const { setTimeout: sleep } = require('node:timers/promises');

const [playwrightCommand, chromiumCommand, proxy] = process.argv.slice(2);
const { chromium } = require(path.dirname(fs.realpathSync(playwrightCommand)));

const PAGE_CHARACTERS = 12_000;
const MOST_LISTED = 60;
const REQUESTS_PER_ACTION = 500;
const QUIET_MS = 300;
const SETTLE_MS = 3000;

// Pages go through the proxy, which looks names up for them. Whatever else Chromium tries finds no address.
const FLAGS = [
  `--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE ${new URL(proxy).hostname}`,
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-gpu',
  '--disable-quic',
  '--disable-sync',
  '--no-first-run',
  // Else it describes each form to a server of Google's, through the page's proxy.
  '--disable-features=AutofillServerCommunication,HttpsUpgrades,OptimizationHints,Translate,MediaRouter',
];

const loading = new Set();
let page;
let seen = nothingSeen();

function nothingSeen() {
  return { requests: 0, domains: new Set(), failures: new Set(), dialogs: [], statuses: new Map() };
}

function hostOf(request) {
  return URL.canParse(request.url()) ? new URL(request.url()).hostname : '';
}

function sha256(content) {
  return createHash('sha256').update(content).digest('hex');
}

// Debian's command is a script that fails without /etc/chromium.d, which a bubblewrap sandbox does not have.
function executable() {
  const behindScript = path.join(fs.realpathSync(chromiumCommand), '../../lib/chromium/chromium');
  return fs.existsSync(behindScript) ? behindScript : chromiumCommand;
}

async function launch() {
  const browser = await chromium.launch({ executablePath: executable(), args: FLAGS });
  browser.on('disconnected', () => fail(new Error('Chromium has exited.')));
  const context = await browser.newContext({ proxy: { server: proxy }, acceptDownloads: false, serviceWorkers: 'block' });
  await context.route('**/*', (route) =>
    (++seen.requests > REQUESTS_PER_ACTION ? route.abort('blockedbyclient') : route.continue()).catch(() => {}));
  context.on('request', (request) => {
    loading.add(request);
    seen.domains.add(hostOf(request));
  });
  context.on('requestfinished', (request) => loading.delete(request));
  context.on('requestfailed', (request) => {
    loading.delete(request);
    seen.failures.add(`${hostOf(request)}: ${request.failure()?.errorText}`);
  });
  context.on('response', (response) => seen.statuses.set(response.url(), response.status()));
  context.on('dialog', (dialog) => {
    seen.dialogs.push(dialog.message().slice(0, 200));
    dialog.accept().catch(() => {});
  });
  // The agent is always in the newest window that is still open.
  context.on('page', (opened) => {
    page = opened;
    opened.on('close', () => (page = context.pages().at(-1)));
  });
  await context.newPage();
  return context;
}

// Runs in the page.
function survey(most) {
  const short = (text) => (text ?? '').trim().replace(/\s+/g, ' ').slice(0, 80);
  const visible = (element) => element.getClientRects().length > 0;
  const selectorOf = (element) => {
    const tag = element.localName;
    const named = `${tag}[name="${CSS.escape(element.getAttribute('name') ?? '')}"]`;
    const unique = [`#${CSS.escape(element.id || '_')}`, named].find((selector) => {
      const matches = document.querySelectorAll(selector);
      return matches.length === 1 && matches[0] === element;
    });
    return unique ?? `${tag} >> nth=${[...document.querySelectorAll(tag)].indexOf(element)}`;
  };
  const controls = [...document.querySelectorAll('input, textarea, select, button, [role=button]')].filter(visible);
  const links = [...document.querySelectorAll('a[href]')].filter((link) => /^https?:/.test(link.href) && visible(link));
  return {
    controls: controls.slice(0, most).map((element) => ({
      selector: selectorOf(element),
      type: element.type,
      label: short(element.labels?.[0]?.innerText || element.ariaLabel || element.placeholder || element.innerText || element.value),
      options: element.options && [...element.options].slice(0, most).map((option) => short(option.label)),
    })),
    links: links.slice(0, most).map((link) => ({ text: short(link.innerText), url: link.href.slice(0, 500) })),
    text: document.body?.innerText ?? document.documentElement.textContent,
  };
}

async function read({ offset = 0 }) {
  const { controls, links, text } = await page.evaluate(survey, MOST_LISTED);
  const end = offset + PAGE_CHARACTERS;
  return {
    title: await page.title(),
    content_sha256: sha256(await page.content()),
    text: text.slice(offset, end),
    next_offset: end < text.length ? end : undefined,
    controls,
    links,
  };
}

// A cut can fall within a character, and providers refuse half of one.
function wellFormed(text) {
  return Buffer.from(text).toString();
}

// Waits until what an action set off has arrived: a new page or window, or data for a script. Playwright's own idle
// state is reached only once for each page. A page that never stops loading is read as it is.
async function settleAndRead() {
  const deadline = Date.now() + SETTLE_MS;
  let requests;
  do {
    requests = seen.requests;
    await sleep(QUIET_MS);
  } while ((loading.size > 0 || seen.requests > requests) && Date.now() < deadline);
  await page.waitForLoadState('domcontentloaded');
  return read({});
}

const ACTIONS = {
  read,

  async open({ url }) {
    await page.goto(url, { waitUntil: 'domcontentloaded' });
    return settleAndRead();
  },

  async click({ selector }) {
    await page.locator(selector).click();
    return settleAndRead();
  },

  async fill({ selector, value }) {
    const field = page.locator(selector);
    const type = await field.evaluate((element) => element.type ?? '');
    if (type.startsWith('select')) await field.selectOption(value);
    else if (type === 'checkbox' || type === 'radio') await field.setChecked(value !== 'false');
    else await field.fill(value);
    return { filled: selector };
  },

  async screenshot({ file }) {
    const image = await page.screenshot({ path: file });
    return { artifact: { name: path.basename(file), sha256: sha256(image), bytes: image.length } };
  },
};

async function perform(context, request) {
  if (!page) await context.newPage();
  loading.clear();
  context.setDefaultTimeout(request.timeout);
  const result = await ACTIONS[request.action](request).catch((error) => ({
    error: error.message.replace(/\x1b\[[0-9;]*m/g, '').slice(0, 1500),
  }));
  const { requests, domains, failures, dialogs, statuses } = seen;
  seen = nothingSeen();
  const some = (items) => ([...items].length > 0 ? [...items].slice(0, MOST_LISTED) : undefined);
  return {
    url: page?.url().slice(0, 2000),
    status: statuses.get(page?.url().split('#')[0]),
    domains: [...domains].filter(Boolean),
    failed_requests: some(failures),
    blocked_requests: requests > REQUESTS_PER_ACTION ? requests - REQUESTS_PER_ACTION : undefined,
    dialogs: some(dialogs),
    ...result,
  };
}

function fail(error) {
  console.error(error.message);
  process.exit(1);
}

async function main() {
  const context = await launch();
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const reply = await perform(context, JSON.parse(line));
    console.log(JSON.stringify(reply, (_, value) => (typeof value === 'string' ? wellFormed(value) : value)));
  }
  process.exit(0);
}

main().catch(fail);
