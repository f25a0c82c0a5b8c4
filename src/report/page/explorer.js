const views = { concept: conceptView, search: searchView, document: documentView, axes: axesView, review: reviewView };

function tabsFor(model) {
  const tabs = {};
  if (model.has_documents && !model.has_assertions) tabs.search = "Search";
  tabs.concept = model.has_assertions ? "Concepts" : "Words";
  if (model.has_documents) tabs.search = "Search";
  tabs.axes = model.has_topics ? "Topics" : "Axes";
  if (model.has_assertions) tabs.review = "Review";
  return tabs;
}

// The model is asked about each time, since the server may have taken up another. Without an answer
// the last one serves, so that the tabs stay, and with them the way to Review.
let lastModel = null;
async function currentModel() {
  const answer = await fetch("health").then((response) => response.json()).catch(() => null);
  if (answer?.sources) lastModel = answer;
  return lastModel;
}

let isShowing = false;
async function show() {
  const address = location.hash;
  const scrolled = history.state?.scrolled ?? 0;
  isShowing = true;
  const [asked, query] = [...new URLSearchParams(address.slice(1))][0] ?? [];
  // Review needs no server, and so must not wait for one.
  const model = (asked === "review" && lastModel) || (await currentModel());
  if (address !== location.hash) return;
  const main = document.querySelector("main");
  if (!model) {
    const [controls, ...cards] = asked === "review" ? reviewView() : ["", html("a", { href: addressOf("review") }, "Review works without it.")];
    document.getElementById("controls").replaceChildren(controls);
    return main.replaceChildren(problem("The server does not answer; see whether it still runs. ", button("Try again", show)), ...cards);
  }
  const tabs = tabsFor(model);
  const name = Object.hasOwn(views, asked) ? asked : Object.keys(tabs)[0];

  document.querySelector("h1").textContent = model.name;
  document.title = [query, model.name].filter(Boolean).join(" · ");
  document.querySelector("header p").textContent = `${model.method} · k = ${model.rank} · ${number(model.rows)} rows · ${model.sources.join(" + ")}`;
  document.querySelector("nav").replaceChildren(...Object.entries(tabs).map(([view, title]) =>
    html("a", { href: addressOf(view), ...(view === name ? { "aria-current": "page" } : {}) }, title)));
  const [controls, ...cards] = views[name](query ?? "", model);
  document.getElementById("controls").replaceChildren(controls);
  main.replaceChildren(...cards);
  // What had the focus is gone, and the keyboard must start somewhere.
  const input = controls.querySelector("input");
  (input ?? document.querySelector("nav [aria-current]"))?.focus({ preventScroll: true });
  if (input?.type === "search") input.select();
  await Promise.all(cards.map((each) => each.filled));
  if (address !== location.hash) return;
  if (name !== "review" || scrolled) scrollTo(0, scrolled);
  isShowing = false;
}

// The browser would restore the place before the answers have come.
history.scrollRestoration = "manual";
const keepScrolled = () => isShowing || keepPlace({ scrolled: scrollY });
addEventListener("click", keepScrolled, true);
addEventListener("scrollend", keepScrolled);

addEventListener("hashchange", show);
show();
