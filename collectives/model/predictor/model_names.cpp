#include <algorithm>

#include "collectives/base/errors.hpp"
#include "collectives/base/text.hpp"
#include "collectives/model/predictor/predictor.hpp"

namespace collbench {
namespace {

std::vector<std::string> model_names() {
  return {"hockney", "loggp", "loggps", "loggpo"};
}

}  // namespace

std::string name_of(Model model) {
  return model_names()[static_cast<std::size_t>(model)];
}

Model parse_model(std::string_view name) {
  if (name.empty()) {
    return PredictOptions{}.model;
  }
  const std::vector<std::string> names = model_names();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    throw InputError(unknown_name("model", name, names));
  }
  return static_cast<Model>(found - names.begin());
}

}  // namespace collbench
