// The keys. They leave Fava's own alone: "?", "n", "r", and whatever follows "f" or "g".

const MOVES = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };

function command(key, page) {
  const { chosen, current } = page.view;
  // Worked out when its turn comes, so that "d d d" dismisses three.
  const targets = () => (page.view.chosen.size ? [...page.view.chosen] : [page.view.current].filter(Boolean));
  if (key in MOVES) return () => page.inTurn(() => page.move(MOVES[key]));
  if (key === "[" || key === "]") return () => page.nextKind(key === "]" ? 1 : -1);
  const writing = {
    d: () => page.dismiss(targets),
    s: () => page.snooze(targets, 7),
    S: () => page.snooze(targets, 30),
    u: () => page.undo(),
    x: current && (() => page.inTurn(() => page.choose(page.view.current))),
    X: () => page.chooseAll(),
    Escape: chosen.size > 0 && (() => page.chooseNone()),
    a: chosen.size > 0 && (() => page.previewChosen()),
  };
  // A card's own keys act on what it shows, so they do not wait for a card that is yet to come.
  return (page.canWrite && writing[key]) || (page.waiting === 0 && page.cardKeys[key]);
}

export function listen(page, signal) {
  let previous = "";
  const onkeydown = (event) => {
    const { key, target } = event;
    const isTyping = target.matches?.("input:not([type=checkbox]), select, textarea, [contenteditable]");
    if (isTyping || key === "Shift" || event.ctrlKey || event.metaKey) return;
    const isFavas = previous === "f" || previous === "g";
    previous = key;
    // "[" and "]" need Alt on some keyboards.
    if (isFavas || (event.altKey && !"[]".includes(key)) || !page.root.isConnected || !page.queue) return;
    const dialog = document.querySelector("dialog[open], [role=dialog]");
    const run = dialog ? dialog.keys?.[key] : command(key, page);
    if (!run) return;
    event.preventDefault();
    if (!event.repeat || key in MOVES) run();
  };
  document.addEventListener("keydown", onkeydown, { signal });
}
