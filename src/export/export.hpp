// A run, written for other programs. Each writer streams: what it holds does not grow with the frames.
#pragma once

#include <filesystem>

#include "export/cast.hpp"

namespace clatter::exports {

class Export {
 public:
  Export() = default;
  Export(const Export&) = delete;
  Export(Export&&) = delete;
  Export& operator=(const Export&) = delete;
  Export& operator=(Export&&) = delete;
  virtual ~Export() = default;

  virtual void add(const Frame& frame) = 0;
  virtual void commit() = 0;
  /// Of a series: see base::Numbering.
  [[nodiscard]] virtual std::optional<std::string> leftovers() const { return {}; }
};

// The cast must outlive them. They throw InputError at once if the files could not be written.

/// `most_frames` is there to refuse what would outgrow the format.
std::unique_ptr<Export> open_gltf(const std::filesystem::path& path, const Cast& cast, long long most_frames);
/// F.pvd and its numbered pieces, or with F.vtp those alone.
std::unique_ptr<Export> open_vtk(const std::filesystem::path& path, const Cast& cast, bool particles);
std::unique_ptr<Export> open_obj(const std::filesystem::path& pattern, const Cast& cast);

}  // namespace clatter::exports
