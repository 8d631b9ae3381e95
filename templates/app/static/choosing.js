// Lists of columns and options: searched, walked with the arrow keys, and dragged from.
import { byId, on } from "./shell.js";

const listOf = (search) => byId(search.getAttribute("aria-controls"));
const shownIn = (list) => Array.from(list.querySelectorAll(".chip:not([hidden])"));

// A list is one stop for the Tab key, however long it is.
export function settleLists() {
  for (const search of document.querySelectorAll(".search")) {
    const wanted = search.value.trim().toLowerCase();
    for (const item of listOf(search).children) {
      item.hidden = !(item.dataset.words ?? item.textContent).toLowerCase().includes(wanted);
    }
  }
  const words = byId("setting")?.value.toLowerCase().match(/\S+/g) ?? [];
  for (const fold of document.querySelectorAll("#more .fold")) {
    for (const field of fold.querySelectorAll(".field")) {
      const said = Array.from(field.querySelectorAll(".title, .help, select:not([data-drop], [name])"), (own) => own.textContent);
      field.hidden = !words.every((word) => `${field.id.slice(6)} ${said}`.toLowerCase().includes(word));
    }
    fold.hidden = !fold.querySelector(".field:not([hidden])");
  }
  for (const list of document.querySelectorAll("[role=toolbar]")) {
    const chips = shownIn(list);
    const stop = chips.includes(document.activeElement) ? document.activeElement : chips[0];
    for (const chip of chips) chip.tabIndex = chip === stop ? 0 : -1;
  }
}

on("input", ".search", settleLists);
on("input", "#setting", (search) => {
  settleLists();
  for (const fold of document.querySelectorAll("#more .fold")) fold.open = Boolean(search.value);
  byId("more").scrollIntoView({ block: "start" });
});
on("keydown", ".search", (search, event) => {
  const chips = shownIn(listOf(search));
  if (event.key === "ArrowDown") chips[0]?.focus();
  if (event.key === "Enter") event.preventDefault();
  if (event.key !== "Enter" || !search.value || !chips.length) return;
  const wanted = search.value.trim().toLowerCase();
  (chips.find((chip) => chip.textContent.toLowerCase() === wanted) ?? chips[0]).click();
  search.value = "";
  settleLists();
});
on("keydown", "[role=toolbar]", (list, event) => {
  const chips = shownIn(list);
  const at = chips.indexOf(event.target);
  const moves = { ArrowRight: at + 1, ArrowDown: at + 1, ArrowLeft: at - 1, ArrowUp: at - 1 };
  const to = { ...moves, Home: 0, End: chips.length - 1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  chips[to]?.focus();
  settleLists();
});

// On some systems a key steps a closed menu through its values, each of which would be an edit.
on("keydown", "select[data-set]", (menu, event) => {
  const isPlain = !(event.altKey || event.ctrlKey || event.metaKey);
  const steps = /^(Arrow|Page|Home|End|\S$)/.test(event.key);
  const canTell = CSS.supports("selector(:open)") && menu.showPicker;
  if (!(isPlain && steps && canTell) || menu.matches(":open")) return;
  event.preventDefault();
  menu.showPicker();
});

// Calls `send` with what was dragged, joined to what the place where it fell says.
export function allowDragging(send) {
  let dragged = null;
  const fits = (place) => dragged && (dragged.column || place.matches(".block"));
  on("dragstart", "[draggable]", (source, event) => {
    dragged = JSON.parse(source.dataset.drag ?? source.dataset.do);
    event.dataTransfer.setData("text/plain", source.textContent.trim());
  });
  on("dragend", "[draggable]", () => (dragged = null));
  on("dragover", "[data-drop]", (place, event) => {
    if (!fits(place)) return;
    event.preventDefault();
    place.classList.add("over");
  });
  on("dragleave", "[data-drop]", (place) => place.classList.remove("over"));
  on("drop", "[data-drop]", (place, event) => {
    if (!fits(place)) return;
    event.preventDefault();
    send({ ...dragged, ...JSON.parse(place.dataset.drop) });
  });
}
