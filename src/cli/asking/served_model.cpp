#include "cli/asking/served_model.hpp"

#include <sys/stat.h>

#include "core/error.hpp"
#include "core/log.hpp"

namespace blendspace::cli {

ServedModel::ServedModel(std::string path)
    : path_(std::move(path)),
      last_tried_(identity_on_disk()),
      now_{std::make_shared<const Model>(path_)} {}

ServedModel::Identity ServedModel::identity_on_disk() const {
  struct stat file {};
  if (stat(path_.c_str(), &file) != 0) return {};
  return {file.st_dev, file.st_ino, file.st_size,
          file.st_mtim.tv_sec * 1'000'000'000 + file.st_mtim.tv_nsec};
}

ServedModel::Now ServedModel::now() {
  const std::lock_guard lock(mutex_);
  const Identity identity = identity_on_disk();
  if (identity == last_tried_) return now_;
  last_tried_ = identity;
  try {
    now_ = {std::make_shared<const Model>(path_)};
    log::note("now serving the model " + now_.model->summary().model_id);
  } catch (const Error& error) {
    now_.problem = error.what();
    log::warn("still serving the earlier model: " + now_.problem);
  }
  return now_;
}

}  // namespace blendspace::cli
