// Gives a command's JSON, or throws the server's own words.
async function ask(command, args, flags = {}) {
  const response = await fetch(`v1/${command}`, { method: "POST", body: JSON.stringify({ arg: args, ...flags }) })
    .catch(() => { throw new Error("the server does not answer; see whether it still runs"); });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

const problem = (message) => html("p", { class: "problem", role: "alert" }, message);

// A card that is filled with draw(results) once the answer has come.
function answerCard(title, note, asked, draw, wide = false) {
  const body = html("div", { "aria-live": "polite", "aria-busy": "true" }, "Asking…");
  asked
    .then(({ results, warnings }) => [...warnings.map((text) => html("p", {}, `Note: ${text}`)), results.length ? draw(results) : "Nothing."])
    .catch((error) => [problem(error.message)])
    .then((content) => {
      body.replaceChildren(...content);
      body.removeAttribute("aria-busy");
    });
  return card(title, note, [body], wide);
}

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
    location.hash = addressOf(view, input.value.trim());
  };
  return form;
}
