// Results belong to the inputs that they were made from. Each function returns Gradio's updates for a tab:
// `count` is 1 where there are only results, and 2 where there is also a row of downloads.
window.hsan = {
  stale: new Set(),
  update: (properties) => ({ __type__: "update", ...properties }),
  ready: (label) => hsan.update({ value: label, interactive: true }),
  cleared: (count) => ["", hsan.update({ visible: false })].slice(0, count),

  changed(id, count) {
    hsan.stale.add(id);
    return count === 1 ? "" : hsan.cleared(count);
  },

  started(id) {
    hsan.stale.delete(id);
    return hsan.update({ value: "Working…", interactive: false });
  },

  finished(id, count) {
    if (hsan.stale.has(id)) return hsan.cleared(count); // an input changed while the model worked
    // On a phone, the results are below the screen.
    setTimeout(() => {
      const column = document.getElementById(id).parentElement;
      const { top } = column.getBoundingClientRect();
      if (top > innerHeight / 2 || top < 0) column.scrollIntoView({ behavior: "smooth" });
    }, 100);
    return Array.from({ length: count }, () => hsan.update({}));
  },
};
