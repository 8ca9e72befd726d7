// The view model of stateright's page, in place of stateright's own. See mod.rs for why.
"use strict";

/**
 * @typedef {{name: string, summary: string, icon?: string, note?: string, discoveryPath?: string, isViolated?: boolean}} Property
 * @typedef {{id: string, progress: string, stateCount: ?string, canGoOn: boolean, isRunning: boolean,
 *   sceneCount: number, properties: Property[]}} Search
 * @typedef {{action: string, icons: string, isSelectedState: boolean}} Entry
 * @typedef {{title: string, path: Entry[], selected: number, moves: Entry[], moveCount: number,
 *   state: string, svg: string, properties: Property[], verdict: string, remark: string}} View
 */

const knockout = /** @type {any} */ (window).ko;
const STOPPED = "The server has stopped, so this page can take no more steps. Run explore again.";
const FOREIGN = "This link or page is of another model than the server has now, so this is the start of the server's.";

const AWAITED = "This link is to a run that the search has not found yet. The page will go there when it has.";
const UNREACHED = "This link is to a run that the search stopped short of. Run it to completion, and the page will go there.";
const LOST = "The search did not find the run of this link, so the link is of another model or version. This is the start.";

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** The page writes each property's kind before its name, which the summary has told already.
 * @param {Property} it */
const labelled = (it) => ({
  discoveryPath: undefined,
  ...it,
  expectation: it.name,
  name: it.note ? `(${it.note})` : "",
});

const title = knockout.observable("");
const search = knockout.observable({ progress: "", stateCount: null, canGoOn: false, isRunning: false, properties: [] });
/** Whether the address names a run that the server does not have. */
const isAwaited = knockout.observable(false);

const app = {
  status: knockout.pureComputed(() => ({
    model: title(),
    progress: search().progress,
    stateCount: search().stateCount ?? "not counted yet",
    recentPath: "",
    properties: search().properties.map(labelled),
  })),
  canGoOn: () => search().canGoOn,
  isRunning: () => search().isRunning,
  awaited: () => isAwaited() && (search().isRunning ? AWAITED : search().canGoOn ? UNREACHED : LOST),
  moveCount: knockout.observable(0),
  selectedStep: knockout.observable({ properties: [], nextSteps: [], svg: "", state: "" }),
  farthestStep: knockout.observable({ pathSteps: () => [] }),
  isCompact: knockout.observable(false),
  isCompleteState: () => true,
  showPerStateProperties: knockout.observable(false),
  showCurrentStateProperties: knockout.observable(false),
  /** @param {Entry} step */
  isSameStateAsSelected: (step) => step.isSelectedState,

  outage: knockout.observable(""),
  badLink: knockout.observable(""),
  verdict: knockout.observable(""),
  remark: knockout.observable(""),
  moreMoves: knockout.observable(null),
  /** A counterexample to offer to someone who is still at the start. */
  offer: () =>
    app.farthestStep().pathSteps().length === 1 && !app.verdict()
      ? search().properties.find((/** @type {Property} */ it) => it.isViolated && it.discoveryPath)
      : undefined,

  /** @param {unknown} _ @param {KeyboardEvent} event */
  onKeyDown(_, event) {
    const back = { ArrowUp: 1, k: 1, ArrowDown: -1, j: -1 }[event.key];
    if (!back || event.ctrlKey || event.metaKey || event.altKey) return true;
    const steps = app.farthestStep().pathSteps();
    const offset = steps.length - 1 - steps.indexOf(app.selectedStep()) + back;
    if (offset >= 0 && offset < steps.length) {
      location.hash = app.farthestStep().computeUriWithOffset(offset);
    }
    return false;
  },
};

/** The server's answer, or undefined if it has stopped.
 * @param {string} route @param {string} method */
async function ask(route, method = "GET") {
  const response = await fetch(route, { method }).catch(() => undefined);
  app.outage(response ? "" : STOPPED);
  return response?.json().catch(() => null);
}

/** Scrolls the diagram to its last step, which is the selected one, and to the lane of that step if
 * it is out of sight. Scrolling sideways hides the steps' numbers.
 * @param {string} action */
function followStep(action) {
  const frame = find(".hscroll");
  const node = action.match(/node \d+/)?.[0];
  const name = Array.from(frame.querySelectorAll("text")).find((text) => text.textContent === node);
  frame.scrollTo(0, frame.scrollHeight);
  if (name && name.getBoundingClientRect().right > frame.getBoundingClientRect().left + frame.clientWidth) {
    const { left, width } = name.getBoundingClientRect();
    frame.scrollLeft = left + width / 2 - frame.getBoundingClientRect().left - frame.clientWidth / 2;
  }
}

/** The path to the state that is shown. */
let shownPath = "";

/** @param {View} view @param {string[]} numbers */
function show(view, numbers) {
  const pathTo = (/** @type {number} */ step) => `/${numbers.slice(0, step + 1).join("/")}`;
  const last = view.path.length - 1;
  const computeUriWithOffset = (/** @type {number} */ offset) => `#/steps${pathTo(last)}?offset=${offset}`;
  const nextSteps = view.moves.map((it, number) => ({
    ...it,
    state: true,
    isIgnored: false,
    path: `${pathTo(view.selected)}/${number}`,
  }));
  const { svg, state, moveCount } = view;
  const properties = view.properties.map(labelled);
  app.selectedStep(Object.assign(view.path[view.selected], { svg, state, properties, nextSteps }));
  app.farthestStep({ pathSteps: () => view.path, computeUriWithOffset });
  app.moreMoves(
    moveCount > nextSteps.length && {
      text: `These are ${nextSteps.length} of ${moveCount.toLocaleString("en")} moves. List more.`,
      href: `${computeUriWithOffset(last - view.selected)}&listed=${nextSteps.length * 10}`,
    },
  );
  app.verdict(view.verdict && `${view.selected ? `After step ${view.selected}` : "At the start"}: ${view.verdict}`);
  app.remark(view.remark);
  title(view.title);
  document.title = `${view.title} - Stateright Explorer`;
  app.moveCount(moveCount);
  if (shownPath !== pathTo(view.selected)) find("nav > ul:last-of-type").scrollTop = 0;
  shownPath = pathTo(view.selected);
  followStep(view.path[view.selected].action);
  find(".path-list").scrollTop = find(".is-selected-state").offsetTop - find(".path-list").clientHeight / 2;
}

/** Shows the run that the address names, or as much of it as this model has.
 * @param {string} complaint */
async function navigate(complaint = "") {
  const hash = location.hash;
  const [path, query = ""] = hash.replace(/^#\/steps\/?/, "").split("?");
  let numbers = (path.replace(/\/$/, "") || "0").split("/");
  /** @type {View | null | undefined} */
  let view = await ask(`/.view/${numbers.map(encodeURIComponent).join("/")}?${query}`);
  const isMissing = view === null;
  if (isMissing) {
    // The address is kept, since the search may yet find its run.
    numbers = ["0"];
    view = await ask("/.view/0");
  }
  if (!view || hash !== location.hash) return;
  isAwaited(isMissing);
  if (view.path.length < numbers.length) {
    complaint = `This model has no step ${view.path.length} as the link has it, so the link is of another model. This is as far as it goes.`;
  }
  app.badLink(complaint);
  show(view, numbers);
}

async function restart() {
  history.replaceState(null, "", "#/steps/0");
  await navigate(FOREIGN);
}

/** Keeps the status true, and marks the address with the model, so that a copied link names it.
 * @param {string} method */
async function refresh(method = "GET") {
  const wasOut = app.outage();
  /** @type {Search | null | undefined} */
  const status = await ask("/.search", method);
  if (!status) return;
  const mayHaveCome = isAwaited() && status.sceneCount !== search().sceneCount;
  if (JSON.stringify(status) !== JSON.stringify(search())) search(status);
  const named = new URLSearchParams(location.search).get("model");
  if (named !== status.id) history.replaceState(null, "", `?model=${status.id}${location.hash}`);
  if (named && named !== status.id) await restart();
  else if (wasOut || mayHaveCome || !title()) await navigate();
}

function mendPage() {
  for (const unused of ["uniqueStateCount", "maxDepth", "checked: isCompleteState"]) {
    find(`[data-bind*="${unused}"]`).parentElement?.remove();
  }
  find('[data-bind*="recentPath"]').dataset.bind = "text: progress";
  find("nav button").dataset.bind = "visible: canGoOn()";
  find("nav button").onclick = () => refresh("POST");
  find("nav button").insertAdjacentHTML("afterend", `<button class="stop" data-bind="visible: isRunning()">Stop</button>`);
  find("nav .stop").onclick = () => refresh("DELETE");
  find("nav > h2:last-of-type").dataset.bind = "text: 'Next Action Choices (' + moveCount().toLocaleString('en') + ')'";
  find("nav h3").textContent = "In all runs";
  find(".path-list").setAttribute("start", "0");
  find("nav").insertAdjacentHTML(
    "beforeend",
    `<p data-bind="with: moreMoves"><a data-bind="text: text, attr: {href: href}"></a></p>`,
  );
  find("main").insertAdjacentHTML(
    "beforebegin",
    `<div class="notices" role="status">
      <p class="bad" data-bind="visible: outage, text: outage"></p>
      <p data-bind="visible: badLink, text: badLink"></p>
      <p data-bind="visible: awaited(), text: awaited() || ''"></p>
      <p class="bad" data-bind="visible: verdict, text: verdict"></p>
      <p data-bind="visible: remark, text: remark"></p>
      <!-- ko with: offer() --><p>The search has found
        <a data-bind="attr: {href: '#/steps/' + discoveryPath}, text: 'a run that violates ' + name"></a>.
      </p><!-- /ko -->
    </div>`,
  );
}

async function poll() {
  await refresh();
  setTimeout(poll, 1000);
}

mendPage();
knockout.applyBindings(app);
addEventListener("hashchange", () => navigate());
poll();
