// The report reads well without this. It adds the filter, and opens the folds that links and paper need.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const [filter] = all(".filter");
const [search, select, found] = filter.children;
const plain = (text) => text.toLowerCase().replace(/\s+/g, " ");
let sections;
let opened = [];

function index() {
  return all("section").map((section) => {
    const title = section.querySelector("h2").textContent;
    const items = all(".card, .silent li", section).map((item) => {
      const shown = item.matches("li") ? [item] : all(":scope > :not(.whole)", item);
      return [item, plain([title, ...shown.map((part) => part.textContent)].join(" "))];
    });
    return [section, items];
  });
}

function unfold(element) {
  const folds = [];
  for (let fold = element; (fold = fold.parentElement.closest("details:not([open])")); ) folds.push(fold);
  for (const fold of folds) fold.open = true;
  return folds;
}

function applyFilter() {
  const words = plain(search.value).split(" ").filter(Boolean);
  const active = words.length > 0 || select.value !== "";
  for (const fold of opened.splice(0)) fold.open = false;
  let count = 0;
  for (const [section, items] of (sections ??= index())) {
    const before = count;
    for (const [item, text] of items) {
      const labelled = !select.value || item.classList.contains(select.value);
      item.hidden = !(labelled && words.every((word) => text.includes(word)));
      // Past the first few hundred, matches stay folded, which keeps the page quick.
      if (!item.hidden && count++ < 300 && active) opened.push(...unfold(item));
    }
    section.hidden = active && count === before;
  }
  document.body.classList.toggle("filtered", active);
  found.value = active ? `${count.toLocaleString("en")} found` : "";
}

let typing;
filter.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(applyFilter, 200);
});
filter.hidden = all(".card").length < 10;

addEventListener("click", ({ target }) => {
  const section = document.getElementById(target.closest("a")?.hash.slice(1));
  if (!section) return;
  if (section.hidden) {
    search.value = select.value = "";
    applyFilter();
  }
  unfold(section);
});

let printed = [];
addEventListener("beforeprint", () => {
  printed = all(":is(.more, .more-rows, details.problem):not([open])");
  for (const fold of printed) fold.open = true;
});
addEventListener("afterprint", () => {
  for (const fold of printed) fold.open = false;
});
