// Collects dropped or chosen files, and sends them one by one so that each shows its own progress or refusal.

(() => {
  const form = document.getElementById("upload");
  if (!form) return;
  const picker = form.elements.files;
  const list = document.getElementById("chosen");
  const options = document.getElementById("upload-options");
  const waiting = new Map(); // File by row.
  let sending = false;

  function refresh() {
    options.hidden = waiting.size === 0;
    options.querySelector("button").disabled = sending;
  }

  function add(files) {
    for (const file of files) {
      const row = document.getElementById("chosen-file").content.firstElementChild.cloneNode(true);
      row.querySelector("span").textContent = file.name;
      row.querySelector("button").addEventListener("click", () => {
        waiting.delete(row);
        row.dispatchEvent(new Event("left-out"));
        row.remove();
        picker.focus();
        refresh();
      });
      waiting.set(row, file);
      list.append(row);
    }
    refresh();
  }

  // Resolves to the reason why the file was refused, or to nothing.
  async function send(row, file, body) {
    // Neither refusal should wait for a long upload. For an unsupported type, the name alone gets the server's advice.
    const supported = picker.accept.split(",").some((suffix) => file.name.trim().toLowerCase().endsWith(suffix));
    if (supported && file.size > form.dataset.most * 2 ** 20) return form.dataset.tooLarge;
    const bar = row.querySelector("progress");
    const request = new XMLHttpRequest();
    bar.hidden = false;
    body.set("files", supported ? file : new File([], file.name));
    request.open("POST", form.action);
    request.responseType = "json";
    request.setRequestHeader("X-Requested-With", "fetch");
    request.upload.onprogress = (event) => (bar.value = event.loaded / event.total);
    row.addEventListener("left-out", () => request.abort());
    return new Promise((resolve) => {
      request.onloadend = () => {
        bar.hidden = true;
        resolve(request.status === 204 ? "" : (request.response?.detail ?? form.dataset.offline));
      };
      request.send(body);
    });
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const body = new FormData(form);
    sending = true;
    refresh();
    for (const [row, file] of [...waiting]) {
      if (!waiting.has(row)) continue;
      const refusal = await send(row, file, body);
      waiting.delete(row);
      Object.assign(row.querySelector("p"), { textContent: refusal, hidden: !refusal });
      if (!refusal) row.remove();
      htmx.trigger(document.body, "uploaded");
    }
    sending = false;
    if (waiting.size === 0) form.reset();
    refresh();
    picker.focus();
  });

  picker.required = false;
  picker.addEventListener("change", () => {
    add(picker.files);
    picker.value = "";
  });
  // A file that misses the zone would otherwise make the browser leave the page.
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    form.classList.add("dragging");
  });
  document.addEventListener("dragleave", () => form.classList.remove("dragging"));
  document.addEventListener("drop", (event) => {
    form.classList.remove("dragging");
    if (event.dataTransfer.files.length === 0) return;
    event.preventDefault();
    add(event.dataTransfer.files);
  });
  window.addEventListener("beforeunload", (event) => sending && event.preventDefault());
  refresh();
})();
