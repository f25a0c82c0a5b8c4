#include "input/format.hpp"

#include <algorithm>

#include "core/strings.hpp"
#include "text/labels.hpp"

namespace blendspace::input {
namespace {

const std::vector<const Format*>& all_formats() {
  static const std::vector all{
#define FORMAT(name) &formats::name,
#include "input/formats/formats.def"
#undef FORMAT
  };
  return all;
}

bool head_has(const Head& head, std::string_view text) {
  return std::ranges::any_of(
      head.lines, [&](const std::string& line) { return line.find(text) != std::string::npos; });
}

[[noreturn]] void refuse_graph(const Head& head, std::string_view name, std::string_view reader) {
  fail(
      "{} is {}, which is not read; make an edge list of it with `python3 -c \"import sys, "
      "networkx as nx; nx.to_pandas_edgelist(nx.{}(sys.argv[1])).to_csv('edges.csv', "
      "index=False)\" FILE`",
      head.path, name, reader);
}

bool is_json_ld(const Head& head) {
  if (head.extension == ".jsonld") return true;
  const std::string_view first = head.first_content();
  if (!first.starts_with('{') && !first.starts_with('[')) return false;
  // An object a line may be a triple or a document, whatever else it says.
  const bool has_object_a_line = first.starts_with('{') && first.ends_with('}');
  return has_object_a_line ? first.find("\"@graph\"") != std::string_view::npos
                           : head_has(head, "\"@context\"") || head_has(head, "\"@graph\"") ||
                                 head_has(head, "\"@id\"");
}

}  // namespace

const Format& format_named(std::string_view name) {
  if (name == formats::links.name()) return formats::links;
  return **std::ranges::find(all_formats(), name, &Format::name);
}

const Format& format_of(const Opening& opening) {
  const Frame* frame = opening.head.frame;
  std::string wanted = lower_ascii(opening.reading.format);
  if (wanted == "auto" && frame != nullptr) wanted = frame->format;
  if (wanted == formats::links.name()) return formats::links;
  if (wanted == "auto") refuse_foreign_format(opening.head);
  if (wanted == "tsv" || wanted == "csv") {
    // Delimited text need not hold triples.
    for (const Format* format : {&formats::graph_export, &formats::documents, &formats::edges}) {
      if (format->recognises(opening)) return *format;
    }
  }
  std::vector<std::string> names;
  for (const Format* format : all_formats()) {
    if (frame != nullptr && std::ranges::count(words_of(format->heeded), "separator") == 0)
      continue;
    const bool chosen = wanted == "auto"
                            ? format->recognises != nullptr && format->recognises(opening)
                            : std::ranges::count(words_of(format->names), wanted) > 0;
    if (chosen) return *format;
    names.push_back(format->name());
  }
  if (wanted != "auto")
    fail<UsageError>("--format takes one of {}, not '{}'", join(names, ", "),
                     opening.reading.format);
  fail(
      "{}:1: cannot tell the format of a file that starts with '{}'; triples need three fields "
      "between tabs or commas. Name it with --format, one of {}",
      opening.head.path, text::excerpt(opening.head.first_content()), join(names, ", "));
}

std::string xml_root(const Head& head) {
  const std::string_view first = head.first_content();
  const bool is_named_so = head.has_extension(".xml .rdf .owl .owx .graphml .gexf .srx");
  if (!first.starts_with("<?xml") && !first.starts_with("<rdf:RDF") &&
      !(is_named_so && first.starts_with('<')))
    return "";
  const std::string start = join(head.lines, "\n");
  for (std::size_t at = 0; (at = start.find('<', at)) != std::string::npos; ++at) {
    const std::string_view rest = std::string_view(start).substr(at + 1);
    if (rest.starts_with("!--")) {
      at = std::min(start.find("-->", at), start.size());
    } else if (!rest.starts_with('?') && !rest.starts_with('!')) {
      const std::string_view name = rest.substr(0, rest.find_first_of(" \t\n>"));
      // An .owl file may hold N-Triples.
      return name.find('/') == std::string_view::npos && !name.starts_with("urn:")
                 ? std::string(name)
                 : "";
    }
  }
  return "";
}

void refuse_foreign_format(const Head& head) {
  const std::string root = xml_root(head);
  const std::string_view first = head.first_content();
  if (root == "graphml") refuse_graph(head, "GraphML", "read_graphml");
  if (root == "gexf") refuse_graph(head, "GEXF", "read_gexf");
  if (head.extension == ".gml" && root.empty()) refuse_graph(head, "GML", "read_gml");
  if (root == "sparql")
    fail("{} has SPARQL results as XML, which is not read; ask the endpoint for TSV or JSON",
         head.path);
  const bool is_named_owl = head.has_extension(".owl .ofn");
  if (root == "Ontology" || head.extension == ".omn" ||
      (is_named_owl && (first.starts_with("Prefix(") || first.starts_with("Ontology(") ||
                        first.starts_with("Prefix: "))))
    fail("{} is OWL in a syntax that is not RDF; save it as RDF/XML or Turtle, as Protégé can",
         head.path);
  if (is_json_ld(head))
    fail(
        "{} is JSON-LD, which is not read; convert it with `rdfpipe -i json-ld -o nt FILE > "
        "graph.nt` (rdflib; in Debian, python-rdflib-tools)",
        head.path);
  if (!root.empty() && !root.ends_with("RDF") && head.has_extension(".xml .owl"))
    fail("{} is XML, but not RDF/XML; save its rows as TSV or CSV", head.path);
}

}  // namespace blendspace::input
