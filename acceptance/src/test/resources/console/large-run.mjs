// Measures the run page with five agents of 10,000 messages each: while they arrive, and when opened afterwards.
import assert from 'node:assert/strict';
import { api, base, logIn, openBrowser, scripted } from './browser.mjs';

const ROUNDS = 5;
const { browser, page, faults } = await openBrowser();
page.setDefaultTimeout(120_000);
await page.addInitScript(() => {
  window.longestTask = 0;
  new PerformanceObserver((tasks) => {
    window.longestTask = Math.max(window.longestTask, ...tasks.getEntries().map((task) => task.duration));
  }).observe({ type: 'longtask' });
});
await page.goto(base);
await logIn(page);

/** Resolves to the page's clock at the first frame in which every agent's pager reads so. */
const shown = async (text) => (await page.waitForFunction((wanted) =>
  [...document.querySelectorAll('.pages span')].filter((place) => place.textContent.includes(wanted)).length === 5 && performance.now(),
text)).jsonValue();
const longestTask = () => page.evaluate(() => window.longestTask);
const median = (values) => Math.round(values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]);

const talker = scripted('talker', `seq -f 'message %05g ${'lorem ipsum '.repeat(9)}' 10000 >&2; echo >&2 end; echo done`, { replicas: 5 });
const { id } = await api('runs', { task: 'Talk', profile: 'bubblewrap', max_concurrent: 5, agents: [talker] });
await page.goto(`${base}/#/runs/${id}`);
await shown('of 10,0');
await page.getByRole('link', { name: 'Run again' }).waitFor();
const live = await longestTask();

const rounds = [];
for (let round = 0; round < ROUNDS; round += 1) {
  await page.reload();
  const open = await shown('of 10,0');
  const longest = await longestTask();
  const typed = await page.evaluate(() => {
    const search = document.querySelector('[type=search]');
    search.value = 'message 07';
    search.dispatchEvent(new Event('input'));
    return performance.now();
  });
  rounds.push({ open, longest, find: (await shown('of 1,000')) - typed });
}
console.log({
  events: await page.getByText(/^[\d,]+ events$/).innerText(),
  elements: await page.locator('*').count(),
  longestTaskWhileLiveMs: live,
  openMs: median(rounds.map(({ open }) => open)),
  longestTaskWhileOpeningMs: median(rounds.map(({ longest }) => longest)),
  findMs: median(rounds.map(({ find }) => find)),
});
await browser.close();
assert.deepEqual(faults, []);
