// Keys, dialogs and refreshing. A key presses the element that names it in
// data-key: in the current row of a list, or else outside the rows.
"use strict";

const rows = [...document.querySelectorAll("[data-row]")];
const page = new URL(location);
page.searchParams.delete("decided");

// The cursor stays with its package when the list changes. If that has left, it goes to the one that followed.
const cursorKey = `cursor ${page.pathname}${page.search}`;
let current;

function moveTo(row) {
  current?.removeAttribute("aria-current");
  current = row;
  row.setAttribute("aria-current", "true");
  const index = rows.indexOf(row);
  const nearestFirst = [...rows.slice(index), ...rows.slice(0, index).reverse()];
  sessionStorage.setItem(cursorKey, JSON.stringify(nearestFirst.slice(0, 50).map((near) => near.dataset.row)));
}

if (rows.length > 0) {
  const wanted = JSON.parse(sessionStorage.getItem(cursorKey)) ?? [];
  moveTo(wanted.map((name) => rows.find((row) => row.dataset.row === name)).find(Boolean) ?? rows[0]);
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") current.scrollIntoView({ block: "nearest" });
}

function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 20 && top < innerHeight - 20;
}

function press(key) {
  const selector = `[data-key="${CSS.escape(key)}"]`;
  const inRow = current?.querySelector(selector);
  if (inRow) {
    // A row's key acts only on what the analyst is looking at.
    if (document.activeElement !== document.body && !current.contains(document.activeElement)) return false;
    if (isInView(current)) inRow.click();
    else current.scrollIntoView({ block: "center" });
    return true;
  }
  const target = document.querySelector(`${selector}:not([data-row] *)`);
  if (target?.type === "search") target.select();
  else target?.click();
  return target !== null;
}

document.addEventListener("keydown", (event) => {
  // A dialog that has just closed can keep the focus until the next frame.
  const leftBehind = event.target.closest("dialog:not([open])");
  if (leftBehind) event.target.blur();
  const typing = !leftBehind && event.target.matches("input:not([type=checkbox]), textarea, select");
  const inDialog = document.querySelector("dialog[open]");
  if (typing && !inDialog && event.key === "Escape") event.target.blur();
  // A key that is held down must not decide the whole queue.
  if (event.repeat && event.key === "Enter" && inDialog) event.preventDefault();
  if (typing || inDialog || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Enter" && event.target !== document.body) return;
  if (current && (event.key === "j" || event.key === "k")) {
    document.activeElement.blur();
    moveTo(rows[rows.indexOf(current) + (event.key === "j" ? 1 : -1)] ?? current);
    current.scrollIntoView({ block: "nearest" });
  } else if (!event.repeat && press(event.key)) {
    event.preventDefault();
  }
});

function follow(event) {
  const row = event.target.closest("[data-row]");
  if (row) moveTo(row);
}
document.addEventListener("focusin", follow);
document.addEventListener("click", follow);

document.addEventListener("click", (event) => {
  const opener = event.target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  event.target.closest("[data-closes]")?.closest("dialog").close();
});

async function fetchPage(address) {
  const answer = await fetch(address).catch(() => null);
  return answer?.ok ? new DOMParser().parseFromString(await answer.text(), "text/html") : null;
}

// The dialog opens at once, to take what is typed, and can be sent once the server has said what it covers.
let proposals = 0;
async function propose(form, button) {
  const dialog = document.getElementById("decision");
  const [proposal, reason, send] = ["[data-proposal]", "[name=reason]", ".primary"].map((part) => dialog.querySelector(part));
  const address = `/decide?${new URLSearchParams(new FormData(form, button))}`;
  const turn = ++proposals;
  proposal.textContent = "Loading…";
  reason.value = "";
  send.disabled = true;
  dialog.showModal();
  const fetched = (await fetchPage(address))?.querySelector("main");
  if (turn !== proposals || !dialog.open) return;
  if (!fetched) {
    keepDraft("reason", reason.value);
    return location.assign(address);
  }
  const { required, pattern, title, placeholder } = fetched.querySelector("[name=reason]");
  Object.assign(reason, { required, pattern: pattern || ".*", title, placeholder });
  proposal.replaceChildren(...fetched.querySelector("[data-proposal]").childNodes);
  dialog.querySelector("[data-verb]").textContent = fetched.querySelector("[data-verb]").textContent;
  send.disabled = false;
}

// A second press before the next page arrives would send a form twice. The
// hold ends by itself, as the page is not told when the visitor stops it loading.
let sentAt = -Infinity;
const sentWithin = (milliseconds) => performance.now() - sentAt < milliseconds;
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.getAttribute("action") === "/decide") {
    event.preventDefault();
    propose(form, event.submitter);
  } else if (form.method === "post" && sentWithin(1000)) {
    event.preventDefault();
  } else {
    sentAt = performance.now();
  }
});

document.addEventListener("change", (event) => {
  if (event.target.matches(".filters select")) event.target.form.requestSubmit();
});

// After Back, the browser would show the filters that led away from this list, and a dialog that was sent.
window.addEventListener("pageshow", (event) => {
  if (event.persisted) return location.reload();
  if (performance.getEntriesByType("navigation")[0]?.type === "back_forward") document.querySelector(".filters")?.reset();
});

// What was typed waits here while its author signs in again.
function keepDraft(field, text) {
  if (text) sessionStorage.setItem(`draft ${field}`, text);
}
const draft = document.querySelector("[data-draft]");
if (draft) keepDraft(draft.dataset.field, draft.dataset.draft);
for (const field of document.querySelectorAll("main :is(textarea, input[name=reason])")) {
  field.value ||= sessionStorage.getItem(`draft ${field.name}`) ?? "";
  sessionStorage.removeItem(`draft ${field.name}`);
}

// A live page loads itself again when there is news, unless it is in use.
function newsOf(from) {
  const parts = [...from.querySelectorAll("main, .menu nav")].map((part) => part.cloneNode(true));
  for (const part of parts) part.querySelectorAll("time").forEach((time) => time.remove());
  return parts.map((part) => part.textContent).join();
}
const isInUse = () => document.hidden || sentWithin(30000) || !getSelection().isCollapsed || document.querySelector("dialog[open], input:focus, select:focus");
async function watch(shown, delay) {
  await new Promise((resume) => setTimeout(resume, delay));
  const latest = !isInUse() && (await fetchPage(page));
  if (latest && newsOf(latest) !== shown && !isInUse()) return location.reload();
  watch(shown, Math.min(2 * delay, 5000));
}
if (document.querySelector("main[data-live]")) watch(newsOf(document), 1000);
