#include "render/renderer.hpp"

#include <algorithm>
#include <cmath>
#include <glm/gtc/matrix_transform.hpp>
#include <map>

namespace clatter::render {
namespace {

/// The block of shaders/common.glsl.
struct Uniforms {
  glm::mat4 view_projection, light_projection;
  glm::vec3 eye;
  float reach;
  glm::vec3 to_light;
  float blend;
  glm::vec3 focus;
  float shadow_texel;
  glm::vec3 right;
  View view;
  glm::vec3 up;
  int shadow_taps;
  int hovered, selected, refused, unused;
};

constexpr std::size_t most_particles = 4'000'000;  // 128 MB, the least that OpenGL lets a shader read

bool is_software(const std::string& renderer) {
  constexpr std::array names{"llvmpipe", "softpipe", "SwiftShader", "Basic Render", "Software"};
  return std::ranges::any_of(names, [&](const char* name) { return renderer.find(name) != std::string::npos; });
}

template <class Record>
std::span<Record> as_records(std::span<std::byte> bytes) {
  return {reinterpret_cast<Record*>(bytes.data()), bytes.size() / sizeof(Record)};
}

}  // namespace

Renderer::Buffer::Buffer(Sharing& sharing)
    : shared(sharing, {*object,
                       [name = *object](std::size_t bytes) {
                         glNamedBufferData(name, static_cast<GLsizeiptr>(bytes), nullptr, GL_DYNAMIC_DRAW);
                       },
                       [name = *object](std::span<const std::byte> bytes) {
                         glNamedBufferSubData(name, 0, static_cast<GLsizeiptr>(bytes.size()), bytes.data());
                       }}) {}

Renderer::Renderer(Quality quality)
    : high_quality_(quality == Quality::automatic ? !is_software(renderer_name()) : quality == Quality::high),
      shadows_(high_quality_ ? 2048 : 1024) {}

std::string Renderer::transport() const {
  if (shares_buffers()) return "Kernels write straight into the OpenGL buffers.";
  return "Copied to the OpenGL buffers: " + (on_gpu_ ? sharing_.refusal : "the world runs on the CPU") + ".";
}

void Renderer::capture(const World& world, bool has_balls, const Extent& extent, View view, bool stepped) {
  const std::optional<int> device = world.device();
  on_gpu_ = device.has_value();
  if (device && !sharing_.interop && sharing_.refusal.empty()) {
    try {
      sharing_.interop = open_cuda_interop(*device);
    } catch (const DeviceError& error) {
      sharing_.refusal = error.what();
    }
  }
  const auto count = static_cast<int>(instance_count(world));
  can_blend_ = stepped && count == instance_count_ && extent.centre == extent_.centre;
  extent_ = extent;
  view_ = view;
  has_balls_ = has_balls;
  instance_count_ = count;
  newest_ = 1 - newest_;
  instances_.at(newest_).shared.fill(count * sizeof(Instance), on_gpu_, [&](std::span<std::byte> bytes, Memory memory) {
    write_instances(world, extent.centre, as_records<Instance>(bytes), memory);
  });
  if (!can_blend_) surfaces_.capture(world);  // a step adds no bodies, and those that it removes are not drawn
  grain_count_ = static_cast<int>(std::min(grain_count(world), most_particles));
  grains_.shared.fill(grain_count_ * sizeof(Particle), on_gpu_, [&](std::span<std::byte> bytes, Memory memory) {
    write_grains(world, extent.centre, as_records<Particle>(bytes), memory);
  });
  if (view == View::contacts) capture_contacts(world);
  if (view != View::particles) return;
  particle_count_ = static_cast<int>(std::min(particle_count(world), most_particles));
  particles_.shared.fill(particle_count_ * sizeof(Particle), on_gpu_, [&](std::span<std::byte> bytes, Memory memory) {
    write_particles(world, extent.centre, as_records<Particle>(bytes), memory);
  });
}

void Renderer::capture_contacts(const World& world) {
  std::vector<Particle> points;
  normals_.clear();
  const std::vector<Contact> contacts = world.contacts();
  std::map<std::pair<BodyId, BodyId>, int> per_pair;
  for (const Contact& contact : contacts) ++per_pair[std::minmax(contact.first, contact.second)];
  for (const Contact& contact : contacts) {
    // A pair's marks cover no more than those of four corners, so that a face full of particles stays readable.
    const int marks = per_pair.at(std::minmax(contact.first, contact.second));
    const double size = extent_.radius / 150 * std::min(1.0, std::sqrt(4.0 / marks));
    const Vec3 point = contact.point - extent_.centre;
    points.push_back({point, static_cast<float>(size), -1, 0, {0, 0}});
    normals_.emplace_back(point, 0);
    normals_.emplace_back(point + (contact.normal.y < 0 ? -contact.normal : contact.normal) * (7 * size), 0);
  }
  particle_count_ = static_cast<int>(points.size());
  const std::span<const std::byte> source = std::as_bytes(std::span(points));
  particles_.shared.fill(source.size(), false, [&](std::span<std::byte> bytes, Memory /*memory*/) {
    std::ranges::copy(source, bytes.begin());
  });
}

void Renderer::set_uniforms(const Camera& camera, const Marks& marks, double blend) const {
  // The shadows cover what the camera looks at, with room for a tower to fall.
  const Vec3 to_light = glm::normalize(Vec3(-0.35, 0.80, 0.62));
  const double reach =
      std::max(extent_.radius, camera.distance * std::tan(glm::radians(camera.field_of_view / 2)) / 1.3);
  const double half = 3 * reach;
  const Vec3 focus = camera.target - extent_.centre;
  const glm::dmat4 light =
      glm::ortho(-half, half, -half, half, -2 * half, 2 * half) * glm::lookAt(focus, focus - to_light, Vec3(0, 1, 0));
  const Uniforms uniforms{.view_projection = camera.view_projection(extent_.centre),
                          .light_projection = light,
                          .eye = camera.eye() - extent_.centre,
                          .reach = static_cast<float>(reach),
                          .to_light = to_light,
                          .blend = can_blend_ ? static_cast<float>(blend) : 1.0F,
                          .focus = focus,
                          .shadow_texel = static_cast<float>(2 * half / shadows_.size()),
                          .right = camera.right(),
                          .view = view_,
                          .up = camera.up(),
                          .shadow_taps = high_quality_ ? 16 : 2,
                          .hovered = marks.hovered,
                          .selected = marks.selected,
                          .refused = marks.refused ? 1 : 0,
                          .unused = 0};
  glNamedBufferData(*uniforms_, sizeof uniforms, &uniforms, GL_STREAM_DRAW);
  glBindBufferBase(GL_UNIFORM_BUFFER, 0, *uniforms_);
}

void Renderer::draw_bodies(Instance::Kind kind, Pass pass) const {
  if (instance_count_ == 0 || (kind == Instance::sphere && !has_balls_)) return;
  glUseProgram(pass == Pass::shadow ? *shadow_program_ : *body_program_);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, *instances_.at(newest_).object);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, *instances_.at(can_blend_ ? 1 - newest_ : newest_).object);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 3, grain_count_ > 0 ? *grains_.object : 0);
  glUniform1i(0, kind);
  glUniform1i(2, static_cast<int>(pass));
  if (kind == Instance::surface) {
    for (const bool sheets : {false, true}) {
      glUniform1i(5, sheets ? 1 : 0);
      if (sheets || pass != Pass::glass) surfaces_.draw(sheets);
    }
    glBindVertexArray(*vertex_array_);
    return;
  }
  const int round_cells = high_quality_ ? 12 : 5;
  const int cells = std::array{3, round_cells, 1}.at(kind);
  glUniform1i(1, cells);
  glDrawArraysInstanced(GL_TRIANGLES, 0, (kind == Instance::plane ? 6 : 36) * cells * cells, instance_count_);
}

void Renderer::draw_particles(const Buffer& buffer, int count, Pass pass) const {
  if (count == 0) return;
  glUseProgram(pass == Pass::shadow ? *particle_shadow_program_ : *particle_program_);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, *buffer.object);
  glUniform1i(2, static_cast<int>(pass));
  if (pass != Pass::shadow) glEnable(GL_SAMPLE_ALPHA_TO_COVERAGE);
  glDrawArrays(GL_TRIANGLES, 0, 6 * count);
  glDisable(GL_SAMPLE_ALPHA_TO_COVERAGE);
}

void Renderer::draw_lines(const std::vector<glm::vec4>& ends) const {
  if (ends.empty()) return;
  glNamedBufferData(*lines_, static_cast<GLsizeiptr>(std::span(ends).size_bytes()), ends.data(), GL_STREAM_DRAW);
  glUseProgram(*line_program_);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, *lines_);
  glDrawArrays(GL_LINES, 0, static_cast<GLsizei>(ends.size()));
}

void Renderer::draw_ghosts(const std::vector<Ghost>& ghosts) const {
  glUseProgram(*ghost_program_);
  for (const Ghost& ghost : ghosts) {
    const glm::vec3 centre = ghost.position - extent_.centre;
    const glm::quat turn(ghost.orientation);
    const glm::vec3 half = ghost.half;
    glUniform3f(0, centre.x, centre.y, centre.z);
    glUniform4f(1, turn.x, turn.y, turn.z, turn.w);
    glUniform3f(2, half.x, half.y, half.z);
    glUniform4f(3, ghost.colour.x, ghost.colour.y, ghost.colour.z, ghost.colour.w);
    glDrawArrays(GL_TRIANGLES, 0, 36);
  }
}

void Renderer::draw(const Camera& camera, const glm::ivec2& size, const Marks& marks, double blend) {
  if (!canvas_ || canvas_->size() != size) canvas_ = std::make_unique<Canvas>(size, high_quality_ ? 8 : 0);
  set_uniforms(camera, marks, blend);
  glBindVertexArray(*vertex_array_);
  glEnable(GL_DEPTH_TEST);
  glEnable(GL_CULL_FACE);
  const auto draw_solids = [&](Pass pass) {
    for (const Instance::Kind kind : {Instance::box, Instance::sphere, Instance::surface}) draw_bodies(kind, pass);
  };

  shadows_.bind_for_drawing();
  glClear(GL_DEPTH_BUFFER_BIT);
  if (view_ != View::contacts) draw_solids(Pass::shadow);
  draw_particles(grains_, grain_count_, Pass::shadow);
  shadows_.bind_for_reading();

  canvas_->bind();
  glClearColor(0.1826F, 0.2063F, 0.2418F, 1);  // BACKDROP of the shaders, developed
  glClear(static_cast<GLbitfield>(GL_COLOR_BUFFER_BIT) | static_cast<GLbitfield>(GL_DEPTH_BUFFER_BIT));
  if (view_ == View::particles || view_ == View::contacts) {
    draw_particles(particles_, particle_count_, Pass::opaque);
  } else {
    draw_solids(Pass::opaque);
  }
  draw_particles(grains_, grain_count_, Pass::opaque);
  draw_bodies(Instance::plane, Pass::opaque);
  if (view_ == View::grid && instance_count_ > 0) {
    glUseProgram(*cell_program_);
    glDrawArraysInstanced(GL_LINES, 0, 24, instance_count_);
  }
  glEnable(GL_BLEND);
  glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
  glDepthMask(GL_FALSE);
  if (view_ != View::particles) draw_bodies(Instance::surface, Pass::glass);
  draw_ghosts(marks.ghosts);
  glDepthMask(GL_TRUE);
  glDisable(GL_DEPTH_TEST);
  if (view_ == View::contacts) draw_solids(Pass::opaque);  // faintly, so that the contacts between them show
  glDisable(GL_BLEND);
  if (view_ == View::contacts) draw_lines(normals_);
  if (marks.pull) draw_lines({{marks.pull->first - extent_.centre, 1}, {marks.pull->second - extent_.centre, 1}});
}

}  // namespace clatter::render
