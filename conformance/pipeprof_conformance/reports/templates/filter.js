"use strict";
const form = document.getElementById("filter");
const items = [...document.querySelectorAll("[data-item]")];
const menus = [...form.querySelectorAll("select")];

function applyFilter() {
  const words = form.elements.text.value.toLowerCase().split(/\s+/);
  for (const item of items) {
    const text = item.textContent.toLowerCase();
    item.hidden =
      !words.every((word) => text.includes(word)) ||
      menus.some((menu) => menu.value && menu.value !== item.dataset[menu.name]);
  }
  for (const group of document.querySelectorAll("[data-group]")) {
    group.hidden = !group.querySelector("[data-item]:not([hidden])");
  }
  const shown = items.filter((item) => !item.hidden).length;
  form.elements.shown.value = `${shown} of ${items.length} shown`;
}

// A link must lead somewhere, even if the filter hides what it points at.
function reveal(hash) {
  const item = document.getElementById(hash.slice(1));
  if (item?.hidden) {
    form.reset();
    applyFilter();
  }
  if (!item?.matches("[data-item]")) return;
  item.querySelectorAll(":scope > details, .finding:first-of-type").forEach((each) => {
    each.open = true;
  });
}

form.hidden = false;
form.addEventListener("input", applyFilter);
form.addEventListener("submit", (event) => event.preventDefault());
for (const link of document.querySelectorAll("a[href^='#']")) {
  link.addEventListener("click", () => reveal(link.hash));
}
// Not every browser lets a style sheet unfold what is printed.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("[data-item]:not([data-verdict=held]) > details:not([open])");
  const unfold = (open) => folded.forEach((each) => { each.open = open; });
  unfold(true);
  addEventListener("afterprint", () => unfold(false), { once: true });
});
applyFilter();
reveal(location.hash);
