#pragma once

#include <optional>
#include <string>
#include <string_view>

/// How labels are spelt, alike when a model is built and when it is asked.
namespace blendspace::text {

bool is_utf8(std::string_view bytes);

/// NFC, without white space at the ends, and with control characters as \t, \n, \r or \xNN.
/// One that `printable` has written as \uNNNN is itself again.
std::string clean_label(std::string_view label);

/// With one space for each run of white space, and none at the ends.
std::string on_one_line(std::string_view text);

/// Whether `clean_label` would surely leave the label as it is. Cheap.
bool is_plain_label(std::string_view label);

/// Compatibility and case folding.
std::string fold_case(std::string_view text);

/// `e` for `é`.
std::string without_accents(std::string_view text);

/// One spelling for `Ice_Cream`, `ice cream`, `/c/en/ice_cream/n` and an IRI that ends so. A
/// ConceptNet label in another language than `home` keeps its language, as `chat@fr`.
std::string fold_label(std::string_view label, std::string_view home = "en");

/// The label folded, unless that leaves it as it is. With `has_source`, its `SOURCE:` is kept.
std::optional<std::string> other_spelling(std::string_view label, bool has_source);

/// `/r/IsA` as `IsA`, and an IRI as its last part.
std::string_view short_relation(std::string_view relation);

/// The parts of `/c/LANGUAGE/WORD/SENSE`. `language` is empty for any other label.
struct ConceptUri {
  explicit ConceptUri(std::string_view label);
  std::string_view language;
  std::string_view word;
  /// With its leading slash, or empty.
  std::string_view sense;
};

inline std::string_view without_sense(std::string_view label) {
  return label.substr(0, label.size() - ConceptUri(label).sense.size());
}

/// The parts of a web address, as `--labels fold` sees them. All are empty for any other label.
struct Iri {
  explicit Iri(std::string_view label);

  /// What it names: its last part, or a whole title of DBpedia or Wikipedia, such as `OS/2`.
  std::string_view name;
  /// What stands before that, without the scheme.
  std::string_view space;
  /// Whether the name is such a title, and if so in which language.
  bool is_title = false;
  std::string_view language;

  /// Whether the name means nothing outside its namespace, as `17` or `#me` do.
  bool is_opaque() const;
};

/// A short, printable excerpt of any bytes, for a message.
std::string excerpt(std::string_view bytes);

}  // namespace blendspace::text
