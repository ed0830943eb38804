// <form data-waiting="Text"> may wait for a model: say so in its status, and send it only once.

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.waiting) return;
  if (form.dataset.sent && event.submitter?.value !== "skip") return event.preventDefault();
  form.dataset.sent = "yes";
  setTimeout(() => (form.querySelector("[role=status]").textContent = form.dataset.waiting), 400);
});

// The back button would show the form as it was left, and a score that is out of date.
addEventListener("pageshow", (event) => event.persisted && location.reload());
