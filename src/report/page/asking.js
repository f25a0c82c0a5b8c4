// Gives a command's JSON, or throws the server's own words.
async function ask(command, args, flags = {}) {
  const response = await fetch(`v1/${command}`, { method: "POST", body: JSON.stringify({ arg: args, ...flags }) })
    .catch(() => { throw Object.assign(new Error("the server does not answer; see whether it still runs"), { mayPass: true }); });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.error), { mayPass: response.status >= 500 });
  return answer;
}

const problem = (...words) => html("p", { class: "problem", role: "alert" }, ...words);
const button = (words, onclick, attributes = {}) => Object.assign(html("button", { type: "button", ...attributes }, words), { onclick });

// A refusal, with the labels that it suggests as links.
function withSuggestions(message) {
  const [, before, listed] = message.match(/^(.*did you mean )'(.*)'\?$/s) ?? [];
  if (!listed) return [message];
  return [before, ...listed.split("', '").flatMap((label, i) => [i ? ", " : "", linkTo("concept", label)]), "?"];
}

// The server gives no more.
const mostListed = 1000;

// A card that is filled with draw(results) once `asking(top)` has answered. With `first`, it starts
// with so many, and offers more. With `counts`, it asks for all, to say how many there are.
function answerCard(title, note, asking, draw, { wide = false, first, counts = false } = {}) {
  const body = html("div", { "aria-live": "polite" }, "Asking…");
  function footer(found, shown) {
    const more = button("More", () => fillWith(Math.min(mostListed, 3 * shown)).then(() => body.querySelector(".more button")?.focus({ preventScroll: true })));
    const count = counts ? `${number(Math.min(shown, found))} of ${number(found)}${found === mostListed ? " or more" : ""}. ` : "";
    return first ? html("p", { class: "more" }, count, found > shown ? more : "") : "";
  }
  async function fillWith(shown) {
    body.setAttribute("aria-busy", "true");
    if (shown > first) keepPlace({ [title]: shown });
    try {
      const { results, warnings } = await asking(counts ? mostListed : Math.min(mostListed, shown + 1));
      const notes = warnings.map((text) => html("p", {}, `Note: ${text}`));
      body.replaceChildren(...notes, ...(results.length ? [draw(results.slice(0, shown)), footer(results.length, shown)] : ["Nothing."]));
    } catch (error) {
      body.replaceChildren(problem(...withSuggestions(error.message)), error.mayPass ? button("Try again", () => fillWith(shown)) : "");
    }
    body.removeAttribute("aria-busy");
  }
  return Object.assign(card(title, note, [body], wide), { filled: fillWith(history.state?.[title] ?? first) });
}

// What Back must find again: how far each list was opened, and how far the page was scrolled.
const keepPlace = (more) => history.replaceState({ ...history.state, ...more }, "");

// The address holds the view and its query, so that Back and bookmarks work.
const addressOf = (view, query = "") => `#${new URLSearchParams({ [view]: query })}`;
const linkTo = (view, label) => html("a", { href: addressOf(view, label) }, label);

function inWords({ start, relation, end }, show = (label) => linkTo("concept", label)) {
  return html("span", {}, show(start), " ", html("span", { class: "relation" }, relation), " ", show(end));
}

function searchBox(view, label, query) {
  const input = html("input", { type: "search", id: "query", autocomplete: "off", value: query });
  const form = html("form", { role: "search" }, html("label", { for: "query" }, label), input, html("button", {}, "Show"));
  form.onsubmit = (event) => {
    event.preventDefault();
    const address = addressOf(view, input.value.trim());
    if (address === location.hash) show();
    else location.hash = address;
  };
  return form;
}
