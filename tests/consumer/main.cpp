// Uses all of the installed library, as a program written against release 1 does.
#include <blendspace/blendspace.hpp>
#include <iostream>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  blendspace::build({argv[1]}, {{"rank", "12"}, {"output", "knowledge.h5"}});
  blendspace::build({argv[2]}, {{"rank", "4"}, {"output", "corpus.h5"}});
  const blendspace::Model model("knowledge.h5");
  blendspace::AskOptions options;
  options.top = 1;
  options.only_new = true;
  std::cout << blendspace::version() << '\n'
            << model.method() << '\n'
            << model.singular_values().size() << '\n'
            << model.vector("dog").size() << '\n'
            << model.similar({"wren"}).at(0).label << '\n'
            << model.related({"kitchen"}).at(0).label << '\n'
            << model.analogy("dog", "bark", "cat").at(0).label << '\n'
            << model.predict("trout", "CapableOf", "_", options).at(0).end << '\n'
            << blendspace::Model("corpus.h5").search("owl").at(0).label << '\n';
  try {
    model.similar({"zzqx"});
  } catch (const blendspace::InputError& error) {
    std::cout << error.exit_code() << '\n';
  }
}
