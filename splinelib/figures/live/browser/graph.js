// Evaluates the nodes that encoding.py sends, for given positions of the controls.
import { OPERATIONS, array } from "./arrays.js";

export function unpack({ base64, bytes, offset }) {
  const text = atob(base64);
  const raw = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
  const packed = new (bytes === 4 ? Float32Array : Float64Array)(raw.buffer);
  return new Float64Array(packed).map((value) => value + offset);
}

function lookUpFrames({ numbers, shape, shapes }) {
  const data = unpack(numbers);
  const size = (lengths) => lengths.reduce((a, b) => a * b, 1);
  return (index) => {
    const i = index?.data[0] ?? 0;
    const own = shape ?? shapes[i];
    const first = shape ? i * size(shape) : shapes.slice(0, i).reduce((n, s) => n + size(s), 0);
    return array(own, data.subarray(first, first + size(own)));
  };
}

function readControl(json) {
  const position = JSON.parse(json);
  const shape = Array.isArray(position) ? [position.length, position[0].length] : [];
  return array(shape, Float64Array.from([position].flat(2)));
}

function ruleFor(node) {
  if (node.operation === "control") return readControl;
  if (node.operation === "table") return lookUpFrames(node);
  if (node.operation === "texts") return (index) => node.texts[index?.data[0] ?? 0];
  return OPERATIONS[node.operation];
}

// Returns the last result again, the very same object, while the arguments are unchanged.
export function remembering(rule) {
  let last = null;
  return (...operands) => {
    if (!last || operands.some((operand, i) => operand !== last.operands[i])) {
      last = { operands, result: rule(...operands) };
    }
    return last.result;
  };
}

// evaluator(nodes)(positions)(reference) is the value of a live array.
export function evaluator(nodes) {
  const rules = nodes.map((node) => remembering(ruleFor(node)));
  return (positions) => {
    const values = [];
    function valueAt(i) {
      const { operation, name, inputs } = nodes[i];
      if (operation === "control") return rules[i](JSON.stringify(positions[name]));
      return (values[i] ??= rules[i](...inputs.map(valueAt)));
    }
    return (reference) => valueAt(reference.node);
  };
}

export function isVisible(part, valueOf) {
  return valueOf(part.visible).data[0] !== 0;
}
