// Asking, hearing the answer as it is written, and stopping it. All HTML here was sanitised by the server.

import "./source.js";

const byId = (id) => document.getElementById(id);
const [form, turns, scroller, problem, announcer] = ["composer", "turns", "scroller", "problem", "announcer"].map(byId);
const box = byId("question");
const FETCH = { "X-Requested-With": "fetch" };
let asking = null;

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let buffer = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const frames = (buffer + read.value).split("\n\n");
    buffer = frames.pop();
    for (const frame of frames) {
      const [, name, data] = frame.match(/^event: (\w+)\ndata: (.*)$/s) ?? [];
      if (name) yield [name, JSON.parse(data)];
    }
  }
}

// Follows the answer down until its question reaches the top, unless the reader has scrolled away.
function following(turn, change) {
  const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 60;
  const top = turn.offsetTop - 16;
  change();
  if (atEnd && scroller.scrollTop < top) scroller.scrollTop = top;
}

function appendText(answer, text) {
  let last = answer;
  while (last.lastElementChild?.matches("p, ul, ol, li, blockquote, pre, pre > code, h3")) last = last.lastElementChild;
  last.append(text);
}

// The turn, and the other parts of the page that it changed.
function finish(turn, html) {
  const parts = Object.assign(document.createElement("template"), { innerHTML: html }).content;
  const ended = parts.querySelector(".turn");
  for (const part of [...parts.children]) if (part.id) byId(part.id)?.replaceWith(part);
  following(turn, () => turn.replaceWith(ended));
  htmx.process(ended);
  announcer.textContent = ended.querySelector(".spoken").innerText;
}

// For an answer that was stopped, or that another tab is waiting for: what the server has saved of it.
async function catchUp(turn, address) {
  try {
    const response = await fetch(address, { headers: FETCH });
    if (!response.ok || response.redirected) throw new Error();
    const html = await response.text();
    if (html.includes('aria-busy="true"')) setTimeout(() => catchUp(turn, address), 500);
    else finish(turn, html);
  } catch {
    turn.querySelector(".working")?.remove();
    turn.removeAttribute("aria-busy");
    report(form.dataset.lost);
  }
}

function report(text) {
  problem.textContent = text;
  problem.hidden = !text;
}

function setAsking(controller) {
  const hadFocus = document.activeElement.matches("#send, #stop");
  asking = controller;
  byId("send").hidden = Boolean(controller);
  byId("stop").hidden = !controller;
  if (hadFocus) box.focus();
}

function startTurn(question) {
  const turn = byId("waiting").content.firstElementChild.cloneNode(true);
  turn.querySelector(".question").textContent = question;
  byId("welcome")?.setAttribute("hidden", "");
  turns.append(turn);
  scroller.scrollTop = scroller.scrollHeight;
  return turn;
}

async function ask(question) {
  const body = new URLSearchParams(new FormData(form));
  body.set("question", question);
  const turn = startTurn(question);
  const answer = turn.querySelector(".answer");
  let saved = null;
  let refusal = form.dataset.lost;
  report("");
  announcer.textContent = "";
  setAsking(new AbortController());
  const { signal } = asking;
  try {
    const response = await fetch(form.action, { method: "POST", body, headers: FETCH, signal });
    if (response.redirected) refusal = form.dataset.signedOut;
    else if (!response.ok) refusal = (await response.json()).detail;
    else {
      for await (const [name, data] of events(response)) {
        if (name === "done") return finish(turn, data.html);
        if (name === "start") {
          saved = data.turn;
          form.elements.conversation.value = data.conversation;
          document.querySelector('.sidebar [aria-current="page"]:not(#recent *)')?.removeAttribute("aria-current");
          history.replaceState(null, "", data.address);
          byId("welcome")?.remove();
        }
        following(turn, () => {
          if (name === "html") answer.innerHTML = data.html;
          if (name === "delta") appendText(answer, data.text);
          if (name === "step") turn.querySelector(".steps").append(Object.assign(document.createElement("li"), { textContent: data.label }));
        });
      }
    }
  } catch {
    // Stopped, or the connection is gone. Either way the server ends the answer.
  } finally {
    setAsking(null);
  }
  if (saved) return catchUp(turn, saved);
  turn.remove();
  byId("welcome")?.removeAttribute("hidden");
  box.value ||= question;
  fit();
  if (!signal.aborted) report(refusal);
}

function fit() {
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight}px`;
}

if (form) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const question = box.value.trim();
    if (!question || asking) return;
    box.value = "";
    fit();
    ask(question);
  });
  box.addEventListener("input", fit);
  box.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      form.requestSubmit();
    }
  });
  byId("stop").addEventListener("click", () => asking?.abort());
  fit();
  box.setSelectionRange(box.value.length, box.value.length);
}

turns.addEventListener("click", async (event) => {
  const suggestion = event.target.closest("[data-ask]");
  if (suggestion && form) {
    event.preventDefault();
    box.focus({ preventScroll: true });
    if (!asking) ask(suggestion.dataset.ask);
  }
  if (event.target.closest("[data-copy-answer]")) {
    const answer = event.target.closest(".turn").querySelector(".answer");
    answer.classList.add("copying");
    const text = answer.innerText;
    answer.classList.remove("copying");
    await navigator.clipboard.writeText(text);
    showToast(byId("toast").dataset.copied);
  }
});

for (const turn of turns.querySelectorAll("[data-pending]")) catchUp(turn, turn.dataset.pending);
scroller.scrollTop = [...turns.querySelectorAll(".turn")].at(-1)?.offsetTop - 16 || 0;
