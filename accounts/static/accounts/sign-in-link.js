document.getElementById("sign-in").requestSubmit();
