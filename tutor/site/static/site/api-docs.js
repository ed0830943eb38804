const root = document.getElementById("api");

// With no validator, the page calls no other host.
SwaggerUIBundle({
  domNode: root,
  url: root.dataset.schema,
  validatorUrl: null,
  docExpansion: "none",
  defaultModelsExpandDepth: -1,
});
