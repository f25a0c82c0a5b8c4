#include "core/error.hpp"
#include "methods/method.hpp"

namespace blendspace::methods {

const Method& method_for(recipe::Method id) {
  static const Method methods[] = {
      {recipe::Method::svd, run_svd},          {recipe::Method::pca, run_pca},
      {recipe::Method::cmf, run_collective},   {recipe::Method::plsa, run_topics, true},
      {recipe::Method::lda, run_topics, true},
  };
  for (const Method& method : methods) {
    if (method.id == id) return method;
  }
  fail<UsageError>("this method is not available; see `blendspace build --help`");
}

}  // namespace blendspace::methods
