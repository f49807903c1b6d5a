// Questions for the person, in a bar that the whole editor makes room for. The editor's own bottom panel is
// hidden in focus mode and in app mode.
const STORAGE = "comfy-easel.questions";
const LIFE_MS = 60 * 60_000;

// While one of the editor's dialogs is open, the rest of the page is told to ignore the pointer.
const STYLE = `
#comfy-easel-questions { position: fixed; inset: auto 0 0; z-index: 10000; max-height: 40vh; overflow-y: auto;
  pointer-events: auto;
  background: var(--comfy-menu-bg, #222); color: var(--fg-color, #fff); font: 14px/1.4 Inter, system-ui, sans-serif; }
#comfy-easel-questions form { display: flex; flex-wrap: wrap; gap: 8px; align-items: center; padding: 10px 16px;
  border-top: 2px solid #f0b429; }
#comfy-easel-questions small { color: #f0b429; font-weight: 600; }
#comfy-easel-questions p { flex: 1 1 24em; margin: 0; white-space: pre-wrap; overflow-wrap: anywhere; }
#comfy-easel-questions :is(button, input) { padding: 6px 14px; border: 1px solid var(--border-color, #555);
  border-radius: 6px; background: var(--comfy-input-bg, #333); color: inherit; font: inherit; }
#comfy-easel-questions input { flex: 1 1 16em; }
#comfy-easel-questions button { cursor: pointer; }
#comfy-easel-questions button:hover { border-color: #f0b429; }
body:has(#comfy-easel-questions form) #vue-app { height: calc(100vh - var(--comfy-easel-bar, 0px)) !important; }`;

/** By id: `{text, choices, askedAt, outcome}`. Kept for this browser tab, so that a reload loses none. */
const questions = new Map(JSON.parse(sessionStorage.getItem(STORAGE)) ?? []);
const answered = new EventTarget();
const forms = new Map();
const bar = element("div", { id: "comfy-easel-questions", role: "region", ariaLabel: "Questions from your assistant" });

/** Children that are strings become text, never markup. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function formFor(id, { text, choices }) {
  const finish = (event, outcome) => {
    event.preventDefault();
    // A script's click is nobody's consent.
    if (!event.isTrusted) return;
    questions.get(id).outcome = outcome;
    render();
    answered.dispatchEvent(new Event(id));
  };
  const button = (label, outcome) =>
    element("button", { type: "button", onclick: (event) => finish(event, outcome) }, label);
  const input = element("input", { type: "text", required: true, ariaLabel: "Your answer" });
  return element(
    "form",
    { onsubmit: (event) => finish(event, { state: "answered", answer: input.value }) },
    element("small", {}, "comfy-easel"),
    element("p", {}, text),
    ...(choices?.map((choice) => button(choice, { state: "answered", answer: choice })) ?? [
      input,
      element("button", {}, "Send"),
    ]),
    button("Dismiss", { state: "dismissed" }),
  );
}

/** Forms that stay are left alone, with whatever has been typed into them. */
function render() {
  for (const [id, { askedAt, outcome }] of questions) {
    if (outcome && Date.now() - askedAt > LIFE_MS) questions.delete(id);
  }
  for (const [id, form] of forms) {
    if (questions.has(id) && !questions.get(id).outcome) continue;
    form.remove();
    forms.delete(id);
  }
  for (const [id, question] of questions) {
    if (!question.outcome && !forms.has(id)) forms.set(id, bar.appendChild(formFor(id, question)));
  }
  document.body.style.setProperty("--comfy-easel-bar", `${bar.offsetHeight}px`);
  sessionStorage.setItem(STORAGE, JSON.stringify([...questions]));
}

export function restoreQuestions() {
  document.head.append(element("style", {}, STYLE));
  document.body.append(bar);
  // The editor takes keys and pastes anywhere on the page for its own.
  for (const type of ["keydown", "keyup", "paste"]) bar.addEventListener(type, (event) => event.stopPropagation());
  addEventListener("resize", render);
  render();
}

export function ask({ id, text, choices }) {
  render();
  if (!questions.has(id)) questions.set(id, { text, choices, askedAt: Date.now() });
  render();
  return { hidden: document.hidden };
}

function outcomeOf(id) {
  return questions.has(id) ? (questions.get(id).outcome ?? { state: "waiting" }) : { state: "unknown" };
}

export async function answer({ id, seconds }) {
  if (seconds > 0 && outcomeOf(id).state === "waiting") {
    await new Promise((resolve) => {
      answered.addEventListener(id, resolve, { once: true });
      setTimeout(resolve, seconds * 1000);
    });
  }
  return outcomeOf(id);
}

export function withdraw({ id }) {
  const outcome = outcomeOf(id);
  questions.delete(id);
  render();
  answered.dispatchEvent(new Event(id));
  return outcome;
}
