
// The link to the server, which holds every edit. The page keeps only what it is showing.

const AHEAD = 4; // frames fetched on each side of the one shown
const KEPT = 48;
const REFIT_AFTER_MS = 350;
const LOST = "the editor has stopped. Your earlier edits are saved; start it again to go on";

const app = { state: null, frame: 0, shown: null, selected: null, embryo: 0, tool: "adjust", waiting: 0, fault: "", pressing: false };
const byId = (id) => document.getElementById(id);
const pictures = new Map();
const frames = new Map();
let revision = 0, wanted = 0, queue = Promise.resolve(), refitTimer = null, refitting = false, asked = 0;

async function request(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const reply = await fetch(path, options).catch(() => { throw new Error(LOST); });
  if (!reply.ok) throw new Error(reply.status === 403 ? LOST : (await reply.json()).error);
  return reply;
}

const json = async (path, body) => (await request(path, body)).json();

function cached(cache, frame, load) {
  const found = cache.get(frame) ?? load().catch((error) => { cache.delete(frame); throw error; });
  cache.delete(frame);
  cache.set(frame, found);
  if (cache.size > KEPT) cache.delete(cache.keys().next().value);
  return found;
}

const fetchFrame = (frame) => Promise.all([
  cached(pictures, frame, async () => createImageBitmap(await (await request(`picture/${frame}`)).blob())),
  cached(frames, frame, () => json(`frame/${frame}`)),
]);

// A picture and its outlines change together, and never under a hand that is at work.
async function goTo(frame) {
  const target = wanted = Math.min(Math.max(frame, 0), app.state.frames - 1);
  try {
    const [bitmap, shown] = await fetchFrame(target);
    if (target !== wanted) return;
    if (gesture?.edits) return void (wanted = app.frame);
    if (target !== app.frame) dropStroke();
    else if (app.waiting && app.shown) return;
    Object.assign(app, { frame: target, shown });
    showPicture(bitmap);
    render();
  } catch (error) {
    return complain(error.message);
  }
  for (let by = 1; by <= AHEAD; by++) {
    for (const near of [target + by, target - by]) {
      if (near >= 0 && near < app.state.frames) fetchFrame(near).catch(() => {});
    }
  }
}

async function refresh(frame = null) {
  const turn = ++asked, state = await json("state");
  if (turn === asked && !app.waiting) {
    app.state = state;
    revision = state.revision;
    app.embryo = Math.min(app.embryo, state.embryos.length - 1);
    frames.clear();
    clearTimeout(refitTimer);
    if (state.stale) refitTimer = setTimeout(refit, REFIT_AFTER_MS);
  }
  await goTo(frame ?? wanted);
}

async function refit() {
  if (refitting) return;
  refitting = true;
  try {
    await request("refit", {});
    refitting = false;
    await refresh();
  } catch (error) {
    refitting = false;
    complain(`The fit cannot follow: ${error.message}`);
  }
}

// Edits go one at a time, in order. `follow` shows the frame that was changed.
function act(action, details = {}, follow = false) {
  app.waiting++;
  renderHeader();
  queue = queue.then(async () => {
    let changed = null;
    try {
      ({ revision, frame: changed } = await json(action, { ...details, revision }));
      app.fault = "";
    } catch (error) {
      app.fault = `Not saved: ${error.message}`;
      complain(app.fault);
    }
    app.waiting--;
    await refresh(follow && Number.isInteger(changed) ? changed : null).catch(() => goTo(wanted));
    renderHeader();
  });
  return queue;
}

function saveShapes(shapes) {
  app.shown = { ...app.shown, shapes, drawn: true };
  frames.set(app.frame, app.shown);
  render();
  return act("draw", { frame: app.frame, shapes });
}

async function finish() {
  await queue;
  clearTimeout(refitTimer);
  byId("saved").textContent = "Writing…";
  try {
    await request("finish", {});
  } catch (error) {
    return complain(error.message);
  }
  byId("ended").replaceChildren(el("h2", {}, "Finished"), el("p", {}, `${app.state.output} holds your edits, and all that follows from them. You can close this tab.`));
  byId("ended").showModal();
  byId("saved").textContent = "Finished";
}

let toastTimer = null;

function complain(message) {
  Object.assign(byId("toast"), { textContent: message, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => { byId("toast").hidden = true; }, 6000);
}

function render() {
  renderHeader();
  renderStage();
  if (!app.pressing) { // a button that is replaced under the pointer loses its click
    renderHint();
    renderPanel();
  }
  renderTimeline();
}
