// Learns through the library, and asks for a confidence.
#include <blendspace/blendspace.hpp>
#include <iostream>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  blendspace::build({argv[1]}, {{"rank", "4"}, {"output", "plain.h5"}});
  blendspace::learn("plain.h5", {{"dimensions", "8"}, {"output", "learned.h5"}});
  std::cout << blendspace::Model("learned.h5").confidence("p1", "MarriedTo", "p0") << '\n';
  try {
    blendspace::Model("plain.h5").confidence("p1", "MarriedTo", "p0");
  } catch (const blendspace::InputError& error) {
    std::cout << error.what() << '\n';
  }
}
