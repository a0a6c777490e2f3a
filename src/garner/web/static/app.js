// Keys and small comforts. Every page works without this file.
"use strict";

const KEYS_OFF = "garner-keys-off";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const isTyping = (target) => target.matches("textarea, select, input:not([type=checkbox], [type=radio])");

document.documentElement.classList.add("scripted");
document.documentElement.classList.toggle("keys-off", KEYS_OFF in localStorage);
all("[data-keys]").forEach((box) => (box.checked = !(KEYS_OFF in localStorage)));

// A screen reader announces no message that was there when the page loaded, unless it has the focus.
document.querySelector(".message")?.focus({ preventScroll: true });

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Enter" && (event.ctrlKey || event.metaKey) && target.form) return target.form.requestSubmit();
  if (key === "Escape" && isTyping(target)) return target.blur();
  // A held key must not decide cards that nobody saw.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (isTyping(target) || KEYS_OFF in localStorage) return;
  const control = all("[aria-keyshortcuts]").find((one) => one.getAttribute("aria-keyshortcuts") === key);
  if (!control) return;
  event.preventDefault();
  isTyping(control) ? control.focus() : control.click();
});

document.addEventListener(
  "toggle",
  ({ target }) => target.open && target.matches(".opens") && target.querySelector("textarea, input[type=text]")?.select(),
  true,
);

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-all]")) {
    all(`input[name=${target.dataset.all}]`, target.form).forEach((box) => (box.checked = target.checked));
  } else if (target.matches("[data-keys]")) {
    target.checked ? localStorage.removeItem(KEYS_OFF) : localStorage.setItem(KEYS_OFF, "");
    document.documentElement.classList.toggle("keys-off", !target.checked);
  }
});

// Loading the answer again after a thumb would count as asking twice. So the server sends no page, unless it refuses.
all("form.in-place").forEach((form) => {
  form.elements.in_place.value = "1";
  form.addEventListener("submit", () => {
    all(".in-place", form.parentElement).forEach((one) => (one.hidden = true));
    Object.assign(form.parentElement.querySelector("[role=status]"), { hidden: false }).focus();
  });
});

// A second press while the first is on its way would capture twice. A download never leaves the page, hence the timer.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.getAttribute("aria-busy")) return event.preventDefault();
  form.setAttribute("aria-busy", "true");
  setTimeout(() => form.removeAttribute("aria-busy"), 5000);
});
addEventListener("pageshow", () => all("form[aria-busy]").forEach((form) => form.removeAttribute("aria-busy")));
