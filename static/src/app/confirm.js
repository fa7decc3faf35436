// Asks before a form with `data-confirm`, or a request with `hx-confirm`, goes out.
const dialog = document.getElementById("confirm-dialog");

function ask(question, source, proceed) {
  dialog.querySelector("#confirm-question").textContent = question;
  const yes = dialog.querySelector("[value=yes]");
  yes.textContent = source.dataset.confirmLabel ?? "Confirm";
  yes.onclick = proceed;
  dialog.showModal();
}

let confirmed = null;

// In the capture phase, to come before htmx's own listener on the form.
document.addEventListener(
  "submit",
  (event) => {
    const { target: form, submitter } = event;
    const source = [submitter, form].find((element) => element?.dataset.confirm);
    if (!source || form === confirmed) return;
    event.preventDefault();
    event.stopPropagation();
    ask(source.dataset.confirm, source, () => {
      confirmed = form;
      form.requestSubmit(submitter);
      confirmed = null;
    });
  },
  true,
);

document.addEventListener("htmx:confirm", (event) => {
  const { question, elt, issueRequest } = event.detail;
  if (!question) return;
  event.preventDefault();
  ask(question, elt, () => issueRequest(true));
});
