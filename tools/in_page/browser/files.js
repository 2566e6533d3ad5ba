// Loads what the page needs only once code is edited or run. It all arrives as scripts, Python's
// files too, because file:// allows nothing else.
import { parts, scriptVersion } from "built";

const FOLDER = document.currentScript.src;
const loading = new Map();

// Resolves to the script's element, on which the script leaves what it brings.
function addScript(name) {
  return new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = new URL(name, FOLDER);
    script.onload = script.onerror = ({ type }) => {
      script.remove();
      if (type === "load") resolve(script);
      else reject(new Error("a file did not arrive. Check your connection, or reload the page."));
    };
    document.head.append(script);
  });
}

// Loads a script once, unless it fails.
export function loadScript(name) {
  if (!loading.has(name)) {
    loading.set(name, addScript(`${name}?v=${scriptVersion}`));
    loading.get(name).catch(() => loading.delete(name));
  }
  return loading.get(name);
}

function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

// Resolves to each file's bytes by name, calling `onProgress` with the fraction that has arrived.
export async function loadFiles(onProgress) {
  const total = Object.values(parts).flat().length;
  let arrived = 0;
  async function loadBytes(part) {
    const bytes = decode((await addScript(part)).base64);
    onProgress(++arrived / total);
    return bytes;
  }
  async function loadFile([name, ownParts]) {
    const packed = new Blob(await Promise.all(ownParts.map(loadBytes)));
    const unpacked = packed.stream().pipeThrough(new DecompressionStream("gzip"));
    return [name, await new Response(unpacked).arrayBuffer()];
  }
  return Object.fromEntries(await Promise.all(Object.entries(parts).map(loadFile)));
}
