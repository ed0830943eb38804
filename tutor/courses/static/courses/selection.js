document.getElementById("select-all")?.addEventListener("click", () => {
  for (const box of document.querySelectorAll(".selectable > li > input")) box.checked = true;
});
