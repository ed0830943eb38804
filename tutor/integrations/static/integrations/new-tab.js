// Some browsers do not tell the server whether a page is in a frame. Outside one, there is nothing to wait for.
if (window.top === window) location.replace(document.getElementById("open").href);
