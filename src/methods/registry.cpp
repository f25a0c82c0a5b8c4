#include <array>

#include "methods/method.hpp"

namespace blendspace::methods {

#define METHOD(name, function, takes_counts) Factors function(const Job& job);
#include "recipe/methods.def"
#undef METHOD

const Method& method_for(recipe::Method id) {
  static constexpr std::array methods{
#define METHOD(name, function, takes_counts) Method{function, takes_counts},
#include "recipe/methods.def"
#undef METHOD
  };
  return methods.at(static_cast<std::size_t>(id));
}

}  // namespace blendspace::methods
