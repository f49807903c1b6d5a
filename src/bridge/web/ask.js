// Questions for the person, in a bar that the whole editor makes room for. The editor's own bottom panel is
// hidden in focus mode and in app mode.
const STORAGE = "comfy-easel.questions";
const LIFE_MS = 60 * 60_000;

/** Answering one question moves the others under the pointer. For this long, a click is not meant for them. */
const SETTLING_MS = 600;

// While one of the editor's dialogs is open, the rest of the page is told to ignore the pointer.
// A long text scrolls by itself, so that every question's buttons stay in view.
const STYLE = `
#comfy-easel-questions { position: fixed; inset: auto 0 0; z-index: 10000; max-height: 45vh; overflow-y: auto;
  display: flex; flex-direction: column; pointer-events: auto;
  background: var(--comfy-menu-bg, #222); color: var(--fg-color, #fff); font: 14px/1.4 Inter, system-ui, sans-serif; }
#comfy-easel-questions form { display: flex; gap: 8px; align-items: center; padding: 10px 16px;
  border-top: 2px solid #f0b429; }
#comfy-easel-questions small { padding: 2px 6px; border-radius: 4px; background: #f0b429; color: #000;
  font-weight: 600; white-space: nowrap; }
#comfy-easel-questions p { flex: 1 1 50%; margin: 0; white-space: pre-wrap; overflow: hidden auto; overflow-wrap: anywhere;
  max-height: max(2.8em, 45vh / var(--count) - 24px); }
#comfy-easel-questions p::-webkit-scrollbar { width: 8px; }
#comfy-easel-questions p::-webkit-scrollbar-thumb { background: #f0b429; border-radius: 4px; }
#comfy-easel-questions div { display: flex; flex-wrap: wrap; gap: 8px; justify-content: end; max-width: 50%; flex: none; }
#comfy-easel-questions :is(button, input) { padding: 6px 14px; border: 1px solid var(--border-color, #555);
  border-radius: 6px; background: var(--comfy-input-bg, #333); color: inherit; font: inherit; }
#comfy-easel-questions input { width: 28vw; }
#comfy-easel-questions button { cursor: pointer; }
#comfy-easel-questions button:hover { border-color: #f0b429; }
#comfy-easel-questions [aria-disabled=true] { opacity: 0.5; }
body:has(#comfy-easel-questions form) #vue-app { height: calc(100vh - var(--comfy-easel-bar, 0px)) !important; }`;

/** By id: `{text, choices, askedAt, draft, outcome}`. Kept for this browser tab, so that a reload loses none. */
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

const remember = () => sessionStorage.setItem(STORAGE, JSON.stringify([...questions]));

function formFor(id, question) {
  const { text, choices, draft = "" } = question;
  const finish = (event, outcome) => {
    event.preventDefault();
    // A script's click is nobody's consent, and nor is the second half of a double click.
    if (!event.isTrusted || event.repeat || event.detail > 1) return;
    question.outcome = outcome;
    render();
    answered.dispatchEvent(new Event(id));
  };
  const button = (label, outcome) =>
    element(
      "button",
      { type: "button", onclick: (event) => event.target.ariaDisabled || finish(event, outcome) },
      label,
    );
  const input = element("input", { type: "text", required: true, ariaLabel: "Your answer", value: draft });
  input.oninput = () => {
    question.draft = input.value;
    remember();
  };
  const answers = choices?.map((choice) => button(choice, { state: "answered", answer: choice }));
  return element(
    "form",
    {
      onsubmit: (event) => finish(event, { state: "answered", answer: input.value }),
      onkeydown(event) {
        if (event.key === "Escape" && !event.isComposing) finish(event, { state: "dismissed" });
      },
    },
    element("small", {}, "comfy-easel"),
    element("p", {}, text),
    element(
      "div",
      {},
      ...(answers ?? [input, element("button", {}, "Send")]),
      button("Dismiss", { state: "dismissed" }),
    ),
  );
}

let settling;
function holdButtons() {
  const mark = (ariaDisabled) =>
    bar.querySelectorAll("button").forEach((each) => void Object.assign(each, { ariaDisabled }));
  mark("true");
  clearTimeout(settling);
  settling = setTimeout(mark, SETTLING_MS, null);
}

/** Forms that stay are left alone, with whatever has been typed into them. */
function render() {
  const before = [...forms.keys()];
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
  bar.style.setProperty("--count", forms.size);
  if (before.length > 0 && before.join() !== [...forms.keys()].join()) {
    holdButtons();
    bar.scrollTop = bar.scrollHeight;
  }
  document.body.style.setProperty("--comfy-easel-bar", `${bar.offsetHeight}px`);
  remember();
}

/** A question never takes the focus. From the graph, one press of Tab reaches it. */
function tabToQuestion(event) {
  const first = bar.querySelector("input, button");
  if (event.key !== "Tab" || event.shiftKey || !first || !event.target.matches("body, canvas, [data-node-id]")) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  first.focus();
}

export function restoreQuestions() {
  document.head.append(element("style", {}, STYLE));
  document.body.append(bar);
  // The editor takes keys and pastes anywhere on the page for its own.
  for (const type of ["keydown", "keyup", "paste"]) bar.addEventListener(type, (event) => event.stopPropagation());
  addEventListener("keydown", tabToQuestion, true);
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
