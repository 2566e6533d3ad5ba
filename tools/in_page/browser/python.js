// The page's one Python, which makes one call at a time in a worker.
import { workerSource } from "built";
import { loadFiles } from "./files.js";

// From file://, a module worker can be made only from a data: address.
const WORKER = `data:text/javascript,${encodeURIComponent(workerSource)}`;

// Whoever pastes an answer and runs it at once should not wait for a rehearsal.
const PASTE_AND_RUN_MS = 1500;

let files;
let starting; // a promise of the worker, once it has been asked for
let queue = Promise.resolve();
let stage = { text: "Loading Python…", fraction: 0 };
let stageWatcher;
let runs = 0; // those that are running or waiting
const rehearsed = new Set();

const jobOf = (name, args) => ({ name, args: JSON.stringify(args) });

function setStage(text, fraction) {
  stage = { text, fraction };
  stageWatcher?.(stage);
}

// Sends a message, passes on what the worker reports, and resolves when it has done.
function ask(worker, message, { onStage, onReport } = {}) {
  return new Promise((resolve, reject) => {
    worker.onerror = (event) =>
      reject(new Error(event.message ?? "the browser refused to run it."));
    worker.onmessage = ({ data: { kind, text, fraction } }) => {
      if (kind === "done") resolve(JSON.parse(text));
      else if (kind === "crashed") reject(new Error(text));
      else if (kind === "stage") onStage?.({ text, fraction });
      else onReport?.(kind, text);
    };
    worker.postMessage(message);
  });
}

async function startWorker() {
  files ??= await loadFiles((fraction) => setStage("Loading Python…", 0.6 * fraction));
  setStage("Starting Python…", 0.6);
  const worker = new Worker(WORKER, { type: "module" });
  try {
    const onReport = () => setStage("Starting NumPy and splinelib…", 0.8);
    await ask(worker, { files }, { onReport });
  } catch (error) {
    worker.terminate();
    throw error;
  }
  setStage("Running…");
  return worker;
}

// Starts Python unless it is on its way. A failure is told to whoever next runs, and tried again.
export function prepare() {
  if (!starting) {
    starting = startWorker();
    starting.catch(() => (starting = undefined));
  }
  return starting;
}

function unlessAborted(signal, promise) {
  return new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    promise.then(resolve, reject);
  });
}

async function runNow(job, { onStage, onReport, signal }) {
  signal.throwIfAborted();
  const ready = prepare();
  onStage(stage);
  stageWatcher = onStage;
  const worker = await unlessAborted(signal, ready).finally(() => (stageWatcher = undefined));
  try {
    return await unlessAborted(signal, ask(worker, job, { onStage, onReport }));
  } catch (error) {
    // A static host cannot share memory with a worker, so ending it is the only way to interrupt.
    worker.onmessage = null;
    worker.terminate();
    starting = undefined;
    rehearsed.clear();
    prepare();
    throw error;
  }
}

// While the reader types, Python starts and works out the answers that the check compares with.
export function rehearse(number) {
  const ready = prepare();
  const pause = new Promise((resolve) => setTimeout(resolve, PASTE_AND_RUN_MS));
  Promise.all([ready, pause]).then(
    ([worker]) => {
      if (runs || ready !== starting || rehearsed.has(number)) return;
      rehearsed.add(number);
      const job = jobOf("splinelib.exercises._page.rehearse", [number]);
      queue = queue.then(() => ask(worker, job)).catch(() => {});
    },
    () => {},
  );
}

// Calls the Python function with this dotted name as `function(*args, report)`, and resolves to its
// result. Its `report("stage", text, fraction)` goes to `watcher.onStage`, and any other
// `report(kind, text)` to `watcher.onReport`. Rejects at once when `watcher.signal` is aborted.
export function call(name, args, watcher) {
  watcher.onStage({ text: runs++ ? "Waiting for another run to finish…" : "Running…" });
  const result = queue.then(() => runNow(jobOf(name, args), watcher));
  queue = result.catch(() => {}).then(() => runs--);
  return unlessAborted(watcher.signal, result);
}
