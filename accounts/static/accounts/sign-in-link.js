const form = document.getElementById("sign-in");
form.requestSubmit();
// A click now would abandon this request and send another, which would find the link used.
form.querySelector("button").disabled = true;
