// Python's own thread. The page sends it the runtime's files once, and then functions to call.

// Pyodide asks for its files by address, and is answered from memory: nothing is fetched from here.
const FOLDER = "https://python.invalid/";

// Arguments and results cross as JSON, so that neither side holds the other's objects.
const CALL = `
import json, pkgutil

def call(name, args, report):
    return json.dumps(pkgutil.resolve_name(name)(*json.loads(args), report), allow_nan=False)

call`;

const asText = (bytes) => new TextDecoder().decode(bytes);

// Not by way of a Blob, which WebKit will not let a worker from a data: address read.
const importFile = (bytes) => import(`data:text/javascript,${encodeURIComponent(asText(bytes))}`);

async function start(files, report) {
  self.fetch = async (address) => {
    const bytes = files[String(address).replace(FOLDER, "")];
    if (!bytes) throw new TypeError("The page's Python has no network.");
    return new Response(bytes, { headers: { "Content-Type": "application/wasm" } });
  };
  const { loadPyodide } = await importFile(files["pyodide.mjs"]);
  const python = await loadPyodide({
    indexURL: FOLDER,
    createPyodideModule: (await importFile(files["pyodide.asm.mjs"])).default,
    lockFileContents: asText(files["pyodide-lock.json"]),
    packageBaseUrl: FOLDER,
  });
  report("started");
  python.setStdin({ error: true });
  const extractDir = python.runPython("import site; site.getsitepackages()[0]");
  for (const name of ["numpy.zip", "splinelib.zip"]) {
    python.unpackArchive(files[name], "zip", { extractDir });
  }
  python.runPython("import splinelib.exercises._page");
  return python.runPython(CALL);
}

let call;

self.onmessage = async ({ data: { files, name, args } }) => {
  const report = (kind, text, fraction) => self.postMessage({ kind, text, fraction });
  try {
    if (files) call = await start(files, report);
    report("done", files ? "null" : call(name, args, report));
  } catch (error) {
    report("crashed", String(error?.message ?? error));
  }
};
