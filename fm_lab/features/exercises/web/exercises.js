// The map of the exercises, and their progress in this browser's storage: one item for each seed.
import { setParameters } from "./scene_client.js";

const ITEM = "fm-lab.exercises.";
const GENERATION = ITEM + "generation."; // a random id of a seed's progress, from its first write until Erase
const told = new Map(); // for each seed, the stored text that the server was last told of, and its token
const handledEraseRequests = new Set([""]);

// The server's text replaces the stored one only once the server has taken that one in, so neither a
// reload nor a second tab loses anything. A changed generation tells the server to drop its own copy.
function store({ studentId: seed, eraseRequest, token, text, begun }, send) {
  let [stored, generation, last, kept] = ["", "", null, true];
  try {
    if (!handledEraseRequests.has(eraseRequest)) {
      handledEraseRequests.add(eraseRequest);
      told.delete(seed);
      if (localStorage.getItem(ITEM + "last") === seed) localStorage.removeItem(ITEM + "last");
      localStorage.removeItem(ITEM + seed);
      localStorage.removeItem(GENERATION + seed);
    }
    stored = localStorage.getItem(ITEM + seed) ?? "";
    generation = localStorage.getItem(GENERATION + seed) ?? "";
    last = localStorage.getItem(ITEM + "last");
    const known = told.get(seed);
    if (known?.text === stored && known.generation === generation && known.token === token) {
      if (text) localStorage.setItem(ITEM + seed, text);
      else localStorage.removeItem(ITEM + seed);
      if (begun) localStorage.setItem(ITEM + "last", seed);
      else if (last === seed) localStorage.removeItem(ITEM + "last");
      known.text = stored = text;
    }
    if (stored && !generation) {
      localStorage.setItem(GENERATION + seed, Math.random());
      generation = localStorage.getItem(GENERATION + seed);
    }
  } catch {
    kept = false; // storage is switched off, or full
  }
  const known = told.get(seed);
  if (known?.text !== stored || known.generation !== generation || known.kept !== kept) {
    told.set(seed, { text: stored, generation, kept, token: String(Math.random()) });
  }
  if (told.get(seed).token !== token) send({ ...told.get(seed), studentId: seed, eraseRequest, last });
}

// An Erase in another tab takes effect here at once, before the student's next answer.
let synchronizeStorage = () => {};
addEventListener("storage", ({ key, newValue }) => {
  if (newValue === null && (key === null || key.startsWith(GENERATION))) synchronizeStorage();
});

const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));

function build(map, topics) {
  map.replaceChildren();
  let number = 0;
  for (const { name, stops } of topics) {
    const topic = add(map, "div", { role: "group", ariaLabel: name });
    add(topic, "small", { textContent: name, ariaHidden: true });
    for (const { key } of stops) add(topic, "button", { value: key, textContent: ++number });
  }
}

function moveFocus(event) {
  const buttons = [...event.currentTarget.querySelectorAll("button")];
  const at = buttons.indexOf(event.target);
  const next = buttons[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: buttons.length - 1 }[event.key]];
  if (!next || event.altKey || event.metaKey) return;
  event.preventDefault();
  event.stopPropagation();
  next.focus();
}

// Under a long question the verdict would arrive out of sight.
function awaitVerdict() {
  const watcher = new ResizeObserver(() =>
    document.querySelector(".st-key-verdict:has(p)")?.scrollIntoView({ block: "nearest" }),
  );
  watcher.observe(document.querySelector(".st-key-exercise"));
  const stop = () => watcher.disconnect();
  for (const type of ["pointerdown", "keydown", "wheel"]) addEventListener(type, stop, { once: true });
}

// Enter checks the answer, once Streamlit has taken the text. An input method's Enter only ends a word.
document.addEventListener(
  "keydown",
  (event) => {
    if (event.key === "Enter" && !event.isComposing && !event.repeat && event.target.matches(".st-key-answer input")) {
      setTimeout(() => document.querySelector(".st-key-check button")?.click(), 30);
    }
  },
  true,
);
document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-print]")) print();
  if (target.closest(".st-key-check button")) awaitVerdict();
});
document.addEventListener("focusin", ({ target }) => {
  if (target.matches(".st-key-answer input")) Object.assign(target, { spellcheck: false, autocapitalize: "off" });
});

export default function ({ data: bytes, parentElement, setTriggerValue }) {
  const data = JSON.parse(new TextDecoder().decode(bytes));
  const map = parentElement.querySelector("nav") ?? add(parentElement, "nav", { className: "fm-map" });
  const shape = data.topics.map(({ name }) => name).join();
  if (map.shape !== shape) build(map, data.topics);
  const card = document.querySelector(".st-key-exercise");
  if (map.current !== data.current && card?.getBoundingClientRect().top < 50) card.scrollIntoView();
  Object.assign(map, { shape, current: data.current, ariaLabel: data.label, onkeydown: moveFocus });
  map.onclick = ({ target }) => target.value && setParameters({ ex: target.value, open: null });
  const buttons = map.querySelectorAll("button");
  data.topics.flatMap(({ stops }) => stops).forEach(({ key, state, label }, i) => {
    const here = key === data.current;
    Object.assign(buttons[i], { className: state, title: label, ariaLabel: label, ariaCurrent: here });
    buttons[i].tabIndex = here ? 0 : -1;
  });
  const send = (stored) => setTriggerValue("stored", stored);
  synchronizeStorage = () => map.isConnected && store(data, send);
  store(data, send);
}
