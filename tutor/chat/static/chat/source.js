// The source panel: beside the chat where there is room, and over it where there is not.

const panel = document.getElementById("source");
const narrow = matchMedia("(max-width: 68rem)");
let opener = null;

function reveal(element) {
  element?.scrollIntoView({ block: "center", inline: "center" });
}

async function load(link) {
  const response = await fetch(link.href, { headers: { "X-Requested-With": "fetch" } }).catch(() => null);
  if (!response) showToast(document.getElementById("toast").dataset.offline);
  else if (response.redirected) location.assign(link.href);
  else if (!response.ok) showToast((await response.json()).detail);
  else {
    panel.innerHTML = await response.text();
    htmx.process(panel);
    return true;
  }
  return false;
}

function revealText() {
  if (!panel.querySelector(".page-picture")) reveal(panel.querySelector("mark"));
}

async function turn(link) {
  if (!(await load(link))) return;
  (panel.querySelector(`.source-parts [rel="${link.rel}"]`) ?? panel.querySelector("h2")).focus();
  revealText();
}

async function open(link) {
  if (!(await load(link))) return;
  opener?.removeAttribute("aria-current");
  opener = link;
  link.setAttribute("aria-current", "true");
  if (!panel.open) narrow.matches ? panel.showModal() : panel.show();
  panel.querySelector("h2").focus();
  link.scrollIntoView({ block: "nearest" });
  revealText();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a.cite, a.source-chip, .source-parts a");
  if (link && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    // A citation is stored with its answer, so it opens once that has ended.
    if (!link.closest("[aria-busy]")) (panel.contains(link) ? turn : open)(link);
  }
  const zoom = event.target.closest("[data-zoom]");
  if (zoom) {
    zoom.setAttribute("aria-pressed", zoom.closest("figure").classList.toggle("enlarged"));
    reveal(panel.querySelector(".highlight"));
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && panel.open) panel.close();
});

panel.addEventListener("close", () => {
  opener.removeAttribute("aria-current");
  opener.focus();
});
panel.addEventListener("htmx:afterSettle", () => reveal(panel.querySelector(".highlight") ?? panel.querySelector("mark")));
panel.addEventListener("htmx:responseError", () => {
  panel.querySelector(".page-picture").remove();
  reveal(panel.querySelector("mark"));
});
