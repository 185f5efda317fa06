// The stage shows each colorway's picture until the model has loaded, which it may never do.
const section = document.getElementById("viewer");
const model = section.querySelector("model-viewer");
const picture = section.querySelector("img");
const buttons = [...section.querySelectorAll("button")];
const cards = document.querySelectorAll("article");

function show(chosen) {
  const { src, alt } = cards[buttons.indexOf(chosen)].querySelector("img");
  Object.assign(picture, { src, alt });
  model.setAttribute("variant-name", JSON.parse(chosen.dataset.variant));
  for (const button of buttons) button.setAttribute("aria-pressed", button === chosen);
}

for (const button of buttons) button.addEventListener("click", () => show(button));
model.addEventListener("load", () => section.classList.add("loaded"));
model.addEventListener("error", () => section.classList.remove("loaded"));
section.classList.toggle("loaded", Boolean(model.loaded));
section.classList.add("ready");
show(buttons[0]);
