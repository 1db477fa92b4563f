// @ts-check
/** Runs Python. It receives one `WorkerRequest` at a time, and ends each with a "result" or an "error" message. */

/**
 * @typedef {object} WorkerRequest
 * @property {{ runtimeUrl: string, autograder: string }} [manifest] In the first request, which loads Python.
 * @property {ArrayBuffer} [ratings] The file that the training stage reads.
 * @property {string} [json] The argument of `WorkerSession.handle_request`.
 */

export {}; // makes this file a module for the type checker

const MAX_OUTPUT_BYTES = 10_000;
const RATINGS_PATH = "/tmp/ratings.npz";

/** @type {any} */
let pyodide;
/** @type {any} */
let session;
let outputByteCount = 0;
let outputDecoder = new TextDecoder();

/** @param {Uint8Array} bytes */
function forwardOutput(bytes) {
  const remaining = MAX_OUTPUT_BYTES - outputByteCount;
  if (remaining >= 0) {
    postMessage({ type: "output", value: outputDecoder.decode(bytes.subarray(0, remaining), { stream: true }) });
    if (bytes.length > remaining) postMessage({ type: "truncated" });
  }
  outputByteCount += bytes.length;
  return bytes.length;
}

/** @param {NonNullable<WorkerRequest["manifest"]>} manifest */
async function loadPython({ runtimeUrl, autograder }) {
  const indexURL = new URL(runtimeUrl, location.origin).href;
  const downloadNumpy = async () => (await fetch(`${indexURL}numpy.zip`)).arrayBuffer();
  const startPyodide = async () => (await import(`${indexURL}pyodide.mjs`)).loadPyodide({ indexURL });
  const [numpy, instance] = await Promise.all([downloadNumpy(), startPyodide()]);
  pyodide = instance;
  pyodide.unpackArchive(numpy, "zip");
  pyodide.FS.writeFile("fm_autograder.py", autograder);
  pyodide.setStdin({ error: true });
  pyodide.setStdout({ write: forwardOutput });
  pyodide.setStderr({ write: forwardOutput });
  pyodide.runPython("import sys, numpy.random; sys.stdout.reconfigure(line_buffering=True)");
  const createSender = (/** @type {string} */ type) => (/** @type {string} */ value) => postMessage({ type, value });
  const { WorkerSession } = pyodide.pyimport("fm_autograder");
  session = WorkerSession(pyodide.runPython("exec"), RATINGS_PATH, createSender("progress"), createSender("stage"));
}

addEventListener("message", async (/** @type {MessageEvent<WorkerRequest>} */ { data: { manifest, ratings, json } }) => {
  try {
    outputByteCount = 0;
    outputDecoder = new TextDecoder();
    if (manifest) await loadPython(manifest);
    if (ratings) pyodide.FS.writeFile(RATINGS_PATH, new Uint8Array(ratings));
    const result = json && JSON.parse(session.handle_request(json));
    pyodide.runPython("sys.__stdout__.flush()");
    postMessage({ type: "result", value: result });
  } catch (error) {
    postMessage({ type: "error", value: String(error) });
  }
});
