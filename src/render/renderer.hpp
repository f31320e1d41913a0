// Draws a world. `capture` reads it; `draw` does not, so the world can step meanwhile.
#pragma once

#include "render/framing.hpp"
#include "render/gl.hpp"
#include "render/interop.hpp"
#include "render/look.hpp"
#include "render/marks.hpp"
#include "render/surfaces.hpp"

namespace clatter::render {

class Renderer {
 public:
  explicit Renderer(Quality quality);

  /// `stepped` says that exactly one step and nothing else has happened since the last capture, so that `draw` can
  /// blend.
  void capture(const World& world, bool has_balls, const Extent& extent, View view, bool stepped);
  /// `blend` runs from the capture before (0) to the last one (1). `size` is in pixels.
  void draw(const Sight& sight, const glm::ivec2& size, const Marks& marks = {}, double blend = 1);

  /// Boxes have no bevels and sheets are not glass, so that the picture agrees with `label`.
  void draw_true_shapes(const Sight& sight);
  /// What the pixels of that picture show. Where that is nothing, the depth is zero.
  Labels label(const Sight& sight);
  [[nodiscard]] const Canvas& canvas() const { return *canvas_; }
  [[nodiscard]] bool high_quality() const { return high_quality_; }
  /// How the data reaches the graphics buffers, in a sentence.
  [[nodiscard]] std::string transport() const;
  [[nodiscard]] bool shares_buffers() const { return on_gpu_ && sharing_.works(); }

 private:
  struct Buffer {
    explicit Buffer(Sharing& sharing);
    GlObject object = make_buffer();
    SharedBuffer shared;  // after the object, so that CUDA lets go of it first
  };

  void capture_contacts(const World& world);
  void set_uniforms(const Sight& sight, const Marks& marks, double blend, bool true_shapes) const;
  void draw_scene(const glm::ivec2& size, const Marks& marks);
  /// In the order of the constants in shaders/common.glsl. Static sheets are glass, so that what they hold shows.
  enum class Pass : int { opaque, shadow, glass, labels };
  void draw_bodies(Instance::Kind kind, Pass pass) const;
  void draw_particles(const Buffer& buffer, int count, Pass pass) const;
  void draw_lines(const std::vector<glm::vec4>& ends) const;
  void draw_joints(double blend) const;
  void draw_ghosts(const std::vector<Ghost>& ghosts) const;

  bool high_quality_;
  Sharing sharing_;
  bool on_gpu_ = false;
  GlObject vertex_array_ = make_vertex_array();
  GlObject uniforms_ = make_buffer();
  GlObject lines_ = make_buffer();
  GlObject body_program_ = make_program("body.vert", "body.frag");
  GlObject shadow_program_ = make_program("body.vert", "shadow.frag");
  GlObject particle_program_ = make_program("particle.vert", "particle.frag");
  GlObject particle_shadow_program_ = make_program("particle.vert", "particle_shadow.frag");
  GlObject cell_program_ = make_program("cell.vert", "line.frag");
  GlObject line_program_ = make_program("line.vert", "line.frag");
  GlObject ghost_program_ = make_program("ghost.vert", "ghost.frag");
  std::array<Buffer, 2> instances_{Buffer(sharing_), Buffer(sharing_)};
  Buffer particles_{sharing_}, grains_{sharing_};
  Surfaces surfaces_;
  ShadowMap shadows_;
  std::unique_ptr<Canvas> canvas_;
  struct Labelling {
    GlObject body_program = make_program("body.vert", "body_label.frag");
    GlObject particle_program = make_program("particle.vert", "particle_label.frag");
    std::unique_ptr<LabelCanvas> canvas;
  };
  std::unique_ptr<Labelling> labelling_;  // made when it is first needed
  std::vector<LightDef> lights_;

  Extent extent_;  // its centre is the origin of what is drawn
  View view_ = View::solid;
  int newest_ = 0;
  bool can_blend_ = false;
  bool has_balls_ = false;
  int instance_count_ = 0, particle_count_ = 0, grain_count_ = 0;
  std::vector<glm::vec4> normals_;
  std::array<std::vector<glm::vec4>, 2> joints_;  // beside the instances
};

}  // namespace clatter::render
