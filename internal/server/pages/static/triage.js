// Keys, dialogs and refreshing. A key presses the element that names it in
// data-key: in the current row of a list, or else outside the rows.
"use strict";

const rows = [...document.querySelectorAll("[data-row]")];
const page = new URL(location);
page.searchParams.delete("decided");

// The place in a list survives a decision, so that the next package comes under the cursor.
const placeKey = `place ${page.pathname}${page.search}`;
let place = 0;

function moveTo(index) {
  rows[place]?.removeAttribute("aria-current");
  place = Math.max(0, Math.min(index, rows.length - 1));
  rows[place]?.setAttribute("aria-current", "true");
  rows[place]?.scrollIntoView({ block: "nearest" });
  sessionStorage.setItem(placeKey, place);
}
moveTo(Number(sessionStorage.getItem(placeKey)));

function press(key) {
  const selector = `[data-key="${CSS.escape(key)}"]`;
  const target = rows[place]?.querySelector(selector) ?? document.querySelector(`${selector}:not([data-row] *)`);
  if (target?.type === "search") target.select();
  else target?.click();
  return target !== null;
}

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (typing && event.key === "Escape") event.target.blur();
  if (typing || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.key === "Enter" && event.target !== document.body) return;
  if (event.key === "j" || event.key === "k") {
    document.activeElement.blur();
    moveTo(place + (event.key === "j" ? 1 : -1));
  } else if (!event.repeat && press(event.key)) {
    // A key that is held down must not decide the whole queue.
    event.preventDefault();
  }
});

function openDialog(button) {
  const dialog = document.getElementById(button.dataset.opens);
  if (button.form) {
    const chosen = new FormData(button.form);
    const scans = chosen.getAll("scans").join(" ").trim().split(/\s+/);
    const fields = dialog.querySelector("form").elements;
    fields.scans.value = scans.join(" ");
    fields.then.value = chosen.get("then");
    dialog.querySelector("[data-subject]").textContent = scans.length > 1 ? `${scans.length} packages` : button.form.dataset.subject;
  }
  dialog.showModal();
}

document.addEventListener("click", (event) => {
  const row = event.target.closest("[data-row]");
  if (row) moveTo(rows.indexOf(row));
  const opener = event.target.closest("[data-opens]");
  if (opener) openDialog(opener);
  event.target.closest("[data-closes]")?.closest("dialog").close();
});

document.addEventListener("change", (event) => {
  if (event.target.matches(".filters select")) event.target.form.requestSubmit();
});

// A second key press before the next page arrives would make the same decision twice.
let sent = false;
document.addEventListener("submit", (event) => {
  if (sent) event.preventDefault();
  sent = true;
});
window.addEventListener("pageshow", () => (sent = false));

// A page that waits for a scan loads itself again when there is news, unless it is in use.
const shown = document.querySelector("main").textContent;
async function watch(delay) {
  await new Promise((resume) => setTimeout(resume, delay));
  if (!document.hidden && !sent && !document.querySelector("dialog[open], input:focus, select:focus")) {
    const answer = await fetch(page).catch(() => null);
    const latest = answer?.ok && new DOMParser().parseFromString(await answer.text(), "text/html").querySelector("main");
    if (latest && latest.textContent !== shown && !sent) return location.reload();
  }
  watch(Math.min(2 * delay, 5000));
}
if (document.querySelector("main[data-live]")) watch(250);
