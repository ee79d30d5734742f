// Picks the page from the address, keeps its data fresh, and draws it.

import { advice } from './advice.js';
import { get, KeyNeeded } from './api.js';
import { banners, isStale } from './banners.js';
import { byId, h, patch } from './dom.js';
import { failures } from './failures.js';
import { header } from './header.js';
import { history } from './history.js';
import { indexer } from './indexer.js';
import { indexers } from './indexers.js';
import { keyForm } from './keys.js';
import { overview, shown } from './overview.js';
import { empty } from './parts.js';
import { here, link, param } from './route.js';

/** Between refreshes, in milliseconds. Each call is a billed invocation. */
const pauses = { attended: 5000, failing: 15_000, unattended: 60_000 };
const attentionSpan = 5 * 60_000;

/** @returns {Page<unknown>} */
function pageHere() {
  const [section, name] = here().path;
  switch (section) {
    case 'indexers': return name ? indexer(name) : indexers;
    case 'failures': return failures;
    case 'history': return history(name);
    case 'advice': return advice;
    default: return overview;
  }
}

/**
 * @type {{
 *   page: Page<unknown>, service: string, services: string[], status?: Status,
 *   loaded?: {status: Status, data: unknown}, error?: Error, wantsSearch?: boolean,
 * }}
 */
const state = { page: pageHere(), service: param('service'), services: [] };
let latestRefresh = 0;
let timer = 0;
let latestInput = Date.now();

const isAttended = () => Date.now() - latestInput < attentionSpan;
const pause = () => (isAttended() ? pauses[state.error ? 'failing' : 'attended'] : pauses.unattended);

async function refresh() {
  const mine = ++latestRefresh;
  clearTimeout(timer);
  /** @type {Partial<typeof state>} */
  const news = { error: undefined };
  try {
    const calls = /** @type {const} */ ([get(`status?waiting=${shown.waiting}`), loadServices()]);
    // The switcher is needed most when the status is refused.
    const [status] = await Promise.all(calls).finally(() => Promise.allSettled(calls));
    if (mine !== latestRefresh) return;
    state.status = status;
    // The header and its links need not wait for a slow page.
    if (!state.loaded && !state.error) draw();
    news.loaded = { status, data: await state.page.load(status) };
  } catch (error) {
    news.error = /** @type {Error} */ (error);
  }
  if (mine !== latestRefresh) return;
  Object.assign(state, news);
  if (state.error instanceof KeyNeeded) {
    Object.assign(state, { services: [], status: undefined, loaded: undefined });
    draw();
    byId('api-key').focus();
    return;
  }
  timer = setTimeout(() => document.hidden || refresh(), pause());
  draw();
}

async function loadServices() {
  if (state.services.length === 0) state.services = (await get('services')).services;
}

function draw() {
  const { page, services, status, loaded, error } = state;
  const failure = error instanceof KeyNeeded ? undefined : error?.message;
  document.title = [page.title, status?.service, 'indexpacer'].filter(Boolean).join(' · ');
  patch(byId('header'), header({ status, services, section: page.section, stale: Boolean(failure || (status && isStale(status))) }));
  patch(byId('banners'), banners(status, failure, loaded?.status.now));
  patch(byId('page'), content());
  if (state.wantsSearch && loaded) {
    state.wantsSearch = false;
    document.getElementById('search')?.focus();
  }
}

function content() {
  const { page, loaded, error } = state;
  if (error instanceof KeyNeeded) {
    return h('section.card.gate.stack', {},
      h('h1', {}, 'Enter the key'),
      h('p', {}, 'It is sent in a header, and kept only until you close this tab.'),
      keyForm('api', error.refused, refresh, h('button.primary', {}, 'Open the dashboard')));
  }
  if (loaded) return h('div.view', { 'data-key': page.title }, page.view(loaded.status, loaded.data));
  return !error && empty(page.loading ?? 'Loading…');
}

addEventListener('hashchange', () => {
  const page = pageHere();
  const isOtherService = state.service !== param('service');
  if (isOtherService) state.status = undefined;
  const isOtherView = isOtherService || page.title !== state.page.title;
  Object.assign(state, { page, service: param('service') });
  if (isOtherView) {
    state.loaded = undefined;
    if (!(state.error instanceof KeyNeeded)) state.error = undefined;
    scrollTo(0, 0);
    // Arrow keys go on stepping through the switcher.
    if (!isOtherService) byId('main').focus({ preventScroll: true });
  }
  draw();
  refresh();
});
addEventListener('redraw', draw);
addEventListener('reload', refresh);

const catchUp = () => document.hidden || state.error instanceof KeyNeeded || refresh();
document.addEventListener('visibilitychange', catchUp);
for (const input of ['pointermove', 'pointerdown', 'keydown']) {
  addEventListener(input, () => {
    const wasAttended = isAttended();
    latestInput = Date.now();
    if (!wasAttended) catchUp();
  });
}

addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.ctrlKey || event.metaKey || event.altKey || document.activeElement?.closest('input, select, dialog')) return;
  event.preventDefault();
  state.wantsSearch = true;
  if (state.page === indexers) draw();
  else location.assign(link('indexers'));
});

state.page.prefetch?.();
refresh();
draw();
