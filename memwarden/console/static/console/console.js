// Everything here is switched on by a data attribute; docs/developing.md lists them.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const TYPING = "textarea, select, input:not([type=checkbox], [type=radio])";

function showKeys() {
  const list = document.querySelector("#keys dl");
  const keys = all("[data-key]").map((control) => {
    const copy = control.cloneNode(true);
    all("kbd", copy).forEach((key) => key.remove());
    return [control.dataset.key, control.ariaLabel || control.labels?.[0]?.textContent || copy.textContent];
  });
  if (all("[data-row]").length && !all("[data-key=j]").length) keys.push(["j k", list.dataset.rowsLabel]);
  list.replaceChildren();
  for (const [key, label] of keys) {
    list.appendChild(document.createElement("dt")).appendChild(document.createElement("kbd")).append(key);
    list.appendChild(document.createElement("dd")).append(label);
  }
  list.closest("dialog").showModal();
}

function moveRow(step) {
  const rows = all("[data-row]");
  const here = rows.findIndex((row) => (row.closest("tr, li") ?? row).contains(document.activeElement));
  rows[Math.max(0, here + step)]?.focus();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Escape") {
    all("details.menu[open]").forEach((menu) => (menu.open = false));
    if (target.matches(TYPING)) target.blur();
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (target.matches(TYPING) || document.querySelector("dialog[open]")) return;
  const control = all("[data-key]").find((one) => one.dataset.key === key && !one.disabled);
  if (control) {
    event.preventDefault();
    if (event.repeat) return; // A held key must not decide the next item too.
    if (control.matches(TYPING)) control.focus();
    else control.click();
  } else if (key === "j" || key === "k") {
    moveRow(key === "j" ? 1 : -1);
  } else if (key === "x") {
    target.closest("tr")?.querySelector("[type=checkbox]")?.click();
  }
});

const CLICKS = {
  "[data-confirm]": (control, event) => confirm(control.dataset.confirm) || event.preventDefault(),
  "[data-show-keys]": showKeys,
  "[data-switch-theme]": () => {
    localStorage.theme = document.documentElement.classList.toggle("dark") ? "dark" : "light";
  },
  "[data-copy]": async (control) => {
    await navigator.clipboard.writeText(document.getElementById(control.dataset.copy).textContent);
    control.querySelector("[data-icon]").dataset.icon = "check";
  },
  "[data-check-all]": (control) => {
    all("tbody [type=checkbox]", control.closest("table")).forEach((box) => (box.checked = control.checked));
  },
};

document.addEventListener("click", (event) => {
  all("details.menu[open]").forEach((menu) => (menu.open = menu.contains(event.target)));
  for (const [selector, handle] of Object.entries(CLICKS)) {
    const control = event.target.closest(selector);
    if (control) handle(control, event);
  }
});

document.addEventListener("change", ({ target }) => target.closest("[data-submit-on-change]")?.requestSubmit());

// Whatever scrolls must be within the keyboard's reach.
all(".quote, pre").forEach((box) => box.scrollHeight > box.clientHeight && (box.tabIndex = 0));

// A lineage wider than the screen opens on its marked item.
all(".lineage [aria-current]").forEach((item) => item.scrollIntoView({ block: "nearest", inline: "center" }));

// On a phone a table has no header row, so each cell shows its column's name.
for (const table of all(".rows table:has(thead)")) {
  const names = all("thead th", table).map((header) => (header.querySelector(".sr-only") ? "" : header.textContent.trim()));
  all("tbody td", table).forEach((cell) => names[cell.cellIndex] && (cell.dataset.label = names[cell.cellIndex]));
}
