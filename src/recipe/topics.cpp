#include "recipe/topics.hpp"

namespace blendspace::recipe {

const Options<Topics>& topic_options() {
  static const Options<Topics> options{
      choice(&Topics::inference, "inference", "gibbs|variational", "how LDA is fitted"),
      real(&Topics::alpha, "alpha", Range::positive, "LDA's prior per topic; learned unless given"),
      real(&Topics::beta, "beta", Range::positive, "LDA's prior per word; learned unless given"),
      real(&Topics::temper, "temper", Range::fraction,
           "pLSA's inverse temperature; 1, as under --classic, is plain EM"),
  };
  return options;
}

}  // namespace blendspace::recipe
