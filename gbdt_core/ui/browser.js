// Hands Python what only the browser can see: a link's fragment, this tab's storage, and the width.
const memory = (window.gbdtExplorer ??= { answered: null, kept: null });

// A host may show the app in a frame, and the fragment is then on an outer window.
function takeFragment(start) {
  for (let view = window; ; view = view.parent) {
    try {
      const { hash, pathname, search } = view.location;
      if (hash.startsWith(start)) {
        view.history.replaceState(view.history.state, "", pathname + search);
        return hash.slice(start.length);
      }
    } catch {
      return null; // Another origin's window.
    }
    if (view === view.parent) return null;
  }
}

// Storage may be switched off or full. A reload then says that the table is missing.
function useStorage(action) {
  try {
    return action(window.sessionStorage);
  } catch {
    return null;
  }
}

export default function ({ data, setTriggerValue }) {
  const link = takeFragment(data.fragmentStart);
  if (link !== null || (data.awaited && memory.answered !== data.visit)) {
    memory.answered = data.visit;
    const kept = link === null ? useStorage((store) => store.getItem(`gbdt:${data.awaited}`)) : null;
    setTriggerValue("found", { link, kept });
  }

  if (data.keep !== null && memory.kept !== data.visit + data.keep) {
    memory.kept = data.visit + data.keep;
    useStorage((store) => {
      for (const key of Object.keys(store)) if (key.startsWith("gbdt:")) store.removeItem(key);
      if (data.keep) store.setItem(`gbdt:${data.visit}`, data.keep);
    });
  }

  const reportWidth = () => {
    const width = data.widths.findLast((step) => step <= window.innerWidth) ?? data.widths[0];
    if (width !== data.width) setTriggerValue("width", width);
  };
  reportWidth();
  window.onresize = reportWidth;
}
