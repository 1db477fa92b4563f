// @ts-check
/** Starts the Python worker and sends it the student's code. It needs neither Streamlit nor the scene client. */
import { readField, STAGE_KEYS } from "./lab_storage.js";

/** @import { WorkerRequest } from "./lab_worker.js" */
/** @typedef {(type: "output" | "truncated" | "progress" | "stage", value: string) => void} MessageListener */

const LAB_URL = new URL("../lab/", import.meta.url);

export class SolutionWithheldError extends Error {}

/** @param {string} path */
async function fetchLabFile(path) {
  const response = await fetch(new URL(path, LAB_URL));
  if (response.status === 403 && path.startsWith("solutions/")) throw new SolutionWithheldError();
  if (!response.ok) throw new Error(`${path}: HTTP status ${response.status}`);
  return response;
}

/**
 * Return a function that calls `load` once, or again if its promise was rejected.
 * @template T
 * @param {() => Promise<T>} load
 */
function cacheResult(load) {
  /** @type {Promise<T> | undefined} */
  let promise;
  return () =>
    (promise ??= load().catch((error) => {
      promise = undefined;
      throw error;
    }));
}

const loadManifest = cacheResult(async () => (await fetchLabFile("manifest.json")).json());
const loadRatings = cacheResult(async () => (await fetchLabFile("ratings.npz")).arrayBuffer());

/** @type {() => Promise<typeof import("../runtime_sources/editor.js")>} */
export const loadEditorModule = cacheResult(async () => import(`${(await loadManifest()).runtimeUrl}editor.mjs`));

/** @param {string} stage */
export async function fetchSolution(stage) {
  return (await fetchLabFile(`solutions/${stage}`)).text();
}

/** One worker. After `terminate`, `getWorker` starts another. */
class PythonWorker {
  #worker = new Worker(new URL("lab_worker.js", import.meta.url), { type: "module" });
  #lifetime = new AbortController();
  isReady = false;
  /** @type {Promise<unknown>} Settles when the last request has ended. */
  #queue = Promise.resolve();

  constructor() {
    this.#worker.onerror = (event) => this.terminate(new Error(event.message ?? "lab_worker.js could not be loaded"));
    this.ready = this.sendRequest(async () => ({ manifest: await loadManifest() })).then(
      () => void (this.isReady = true),
      (error) => {
        this.terminate(error);
        throw error;
      },
    );
    this.ready.catch(() => {}); // the next request reports the error
  }

  get isTerminated() {
    return this.#lifetime.signal.aborted;
  }

  /** @param {unknown} reason Rejects the pending requests. */
  terminate(reason) {
    this.#worker.terminate();
    this.#lifetime.abort(reason);
  }

  /**
   * @param {() => Promise<WorkerRequest>} createRequest
   * @param {MessageListener} [onMessage]
   * @returns {Promise<any>}
   */
  sendRequest(createRequest, onMessage) {
    const { signal } = this.#lifetime;
    const { promise, resolve, reject } = Promise.withResolvers();
    const postRequest = async () => {
      signal.throwIfAborted();
      signal.onabort = () => reject(signal.reason);
      const request = await createRequest();
      this.#worker.onmessage = ({ data: { type, value } }) => {
        if (type === "result") resolve(value);
        else if (type === "error") this.terminate(new Error(value));
        else if (!signal.aborted) onMessage?.(type, value);
      };
      this.#worker.postMessage(request);
    };
    this.#queue.then(postRequest).catch(reject);
    this.#queue = promise.catch(() => {});
    return promise;
  }
}

/** @type {PythonWorker | undefined} */
let currentWorker;

export function getWorker() {
  if (!currentWorker || currentWorker.isTerminated) currentWorker = new PythonWorker();
  return currentWorker;
}

/**
 * Return the code of `lastStage`, and of each earlier stage or the reference solution chosen in its place.
 * @param {string} lastStage
 * @returns {Promise<Record<string, string>>}
 */
export async function collectSources(lastStage) {
  const stages = STAGE_KEYS.slice(0, STAGE_KEYS.indexOf(lastStage) + 1);
  const entries = stages.map(async (stage) => {
    const ownCode = readField(stage, "code") ?? "";
    if (stage === lastStage || !readField(stage, "reference")) return [stage, ownCode];
    try {
      return [stage, await fetchSolution(stage)];
    } catch (error) {
      if (error instanceof SolutionWithheldError) return [stage, ownCode];
      throw error;
    }
  });
  return Object.fromEntries(await Promise.all(entries));
}

/**
 * Return `sources` as one Python file.
 * @param {Record<string, string>} sources
 */
export function joinSources(sources) {
  const parts = Object.entries(sources).filter(([, source]) => source.trim());
  return parts.map(([stage, source]) => `# %% ${STAGE_KEYS.indexOf(stage) + 1}. ${stage}\n${source.trimEnd()}\n`).join("\n\n");
}

/**
 * Send a request to `WorkerSession.handle_request`. Aborting `signal` terminates the worker.
 * @param {{ stage: string, sources: Record<string, string>, texts?: object, cases?: object[] }} request
 * @param {{ signal?: AbortSignal, onMessage?: MessageListener }} options
 */
export async function runInWorker(request, { signal, onMessage }) {
  signal?.throwIfAborted();
  const worker = getWorker();
  const needsRatings = !request.cases && "training" in request.sources;
  const terminateWorker = () => worker.terminate(signal?.reason);
  signal?.addEventListener("abort", terminateWorker);
  try {
    const createRequest = async () => ({
      json: JSON.stringify(request),
      ratings: needsRatings ? await loadRatings() : undefined,
    });
    return await worker.sendRequest(createRequest, onMessage);
  } finally {
    signal?.removeEventListener("abort", terminateWorker);
  }
}

/**
 * Run the saved code on `cases`, from `generate_cases`. Return the argument of `mark_outputs`, and that code.
 * @param {string} stage
 * @param {object[]} cases
 * @param {{ signal?: AbortSignal }} [options]
 * @returns {Promise<{ outputs: unknown[], code: string }>}
 */
export async function runSavedCode(stage, cases, { signal } = {}) {
  const sources = await collectSources(stage);
  return { outputs: await runInWorker({ stage, sources, cases }, { signal }), code: joinSources(sources) };
}
