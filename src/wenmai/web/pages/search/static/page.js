const form = document.getElementById("search");

// Keep the address short enough to read and share.
form.addEventListener("formdata", ({ formData }) => {
  if (formData.get("q").trim()) formData.delete("like");
  if (formData.get("scorer") === "default") formData.delete("scorer");
  // A length alone would ask for passages, which have one scorer.
  formData.delete(formData.has("passages") ? "scorer" : "passage_length");
  if (formData.has("meaning")) formData.delete("meaning");
  else if (form.elements.meaning) formData.set("meaning", "false");
  const [fields, values] = [formData.getAll("field"), formData.getAll("value")];
  formData.delete("field");
  formData.delete("value");
  values.forEach((value, place) => {
    if (!value.trim()) return;
    formData.append("field", fields[place]);
    formData.append("value", value);
  });
});

form.addEventListener("change", ({ target }) => {
  const isAsked = form.elements.q.value.trim() || form.elements.like;
  if (/^(passage|meaning)/.test(target.name) && isAsked) form.requestSubmit();
});
