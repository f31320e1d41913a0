#include "render/renderer.hpp"

#include <algorithm>
#include <cmath>
#include <glm/gtc/color_space.hpp>
#include <glm/gtc/matrix_transform.hpp>
#include <map>

#include "clatter/limits.hpp"
#include "render/joint_marks.hpp"
#include "world/engine.hpp"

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
  int hovered, selected, refused, true_shapes;
  glm::vec4 lens;
  glm::vec3 sky;
  int light_count = 0;
  glm::vec4 ambient{1};
  std::array<glm::vec4, limits::lights> light_places{}, light_colours{};
};

/// Suns come first, since the first light casts the shadows if it is one.
void set_lights(std::vector<LightDef> lights, const Extent& extent, Uniforms& uniforms) {
  constexpr float sun_strength = 1.15F;
  std::ranges::stable_partition(lights, [](const LightDef& light) { return light.direction.has_value(); });
  std::optional<glm::vec3> ambient;
  for (const LightDef& light : lights) {
    const glm::vec3 colour = glm::convertSRGBToLinear(light.colour) * light.intensity;
    if (!light.direction && !light.position) {
      ambient = ambient.value_or(glm::vec3(0)) + colour;
      continue;
    }
    uniforms.light_places.at(uniforms.light_count) =
        light.direction ? glm::vec4(-glm::normalize(*light.direction), 0)
                        : glm::vec4(light.position.value_or(Vec3(0)) - extent.centre, 1);
    uniforms.light_colours.at(uniforms.light_count++) = {colour * sun_strength, 0};
  }
  uniforms.ambient = {ambient.value_or(glm::vec3(1)), 0};
  if (lights.empty()) {
    uniforms.light_places[0] = {uniforms.to_light, 0};
    uniforms.light_colours[uniforms.light_count++] = {1.25, 1.13, 0.95, 0};
  } else if (lights[0].direction) {
    uniforms.to_light = uniforms.light_places[0];
  }
}

/// Nearer is greater in a picture, where floats then resolve any distance. The shadow map has it the usual way.
void reverse_depth(bool reversed) {
  glClipControl(GL_LOWER_LEFT, reversed ? GL_ZERO_TO_ONE : GL_NEGATIVE_ONE_TO_ONE);
  glDepthFunc(reversed ? GL_GREATER : GL_LESS);
  glClearDepth(reversed ? 0 : 1);
}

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
  lights_ = engine_of(world).model.fixtures().lights;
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
  joints_.at(newest_) = joint_marks(world, extent.centre, view == View::contacts);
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
    normals_.emplace_back(
        point + (glm::dot(contact.normal, extent_.upright * Vec3(0, 1, 0)) < 0 ? -contact.normal : contact.normal) *
                    (7 * size),
        0);
  }
  particle_count_ = static_cast<int>(points.size());
  const std::span<const std::byte> source = std::as_bytes(std::span(points));
  particles_.shared.fill(source.size(), false, [&](std::span<std::byte> bytes, Memory /*memory*/) {
    std::ranges::copy(source, bytes.begin());
  });
}

void Renderer::set_uniforms(const Sight& sight, const Marks& marks, double blend, bool true_shapes) const {
  // The shadows cover what the camera looks at, with room for a tower to fall.
  const double reach =
      std::max(extent_.radius, glm::distance(sight.eye, sight.target) * sight.size.y / 2 / sight.focal.y / 1.3);
  const double half = 3 * reach;
  const Vec3 focus = sight.target - extent_.centre;
  Uniforms uniforms{.view_projection = sight.view_projection(extent_.centre),
                    .light_projection = glm::mat4(1),
                    .eye = sight.eye - extent_.centre,
                    .reach = static_cast<float>(reach),
                    .to_light = extent_.upright * glm::normalize(Vec3(-0.35, 0.80, 0.62)),
                    .blend = can_blend_ ? static_cast<float>(blend) : 1.0F,
                    .focus = focus,
                    .shadow_texel = static_cast<float>(2 * half / shadows_.size()),
                    .right = sight.right,
                    .view = view_,
                    .up = sight.up,
                    .shadow_taps = high_quality_ ? 16 : 2,
                    .hovered = marks.hovered,
                    .selected = marks.selected,
                    .refused = marks.refused ? 1 : 0,
                    .true_shapes = true_shapes ? 1 : 0,
                    .lens = {sight.focal, sight.centre.x + 0.5, sight.size.y - sight.centre.y - 0.5},
                    .sky = extent_.upright * Vec3(0, 1, 0)};
  set_lights(lights_, extent_, uniforms);
  const Vec3 to_light = uniforms.to_light;
  const Vec3 across =
      extent_.upright * (std::abs(glm::dot(uniforms.to_light, uniforms.sky)) > 0.99F ? Vec3(1, 0, 0) : Vec3(0, 1, 0));
  uniforms.light_projection =
      glm::ortho(-half, half, -half, half, -2 * half, 2 * half) * glm::lookAt(focus, focus - to_light, across);
  glNamedBufferData(*uniforms_, sizeof uniforms, &uniforms, GL_STREAM_DRAW);
  glBindBufferBase(GL_UNIFORM_BUFFER, 0, *uniforms_);
}

void Renderer::draw_bodies(Instance::Kind kind, Pass pass) const {
  if (instance_count_ == 0 || (kind == Instance::sphere && !has_balls_)) return;
  const GlObject& program = pass == Pass::labels ? labelling_->body_program : body_program_;
  glUseProgram(pass == Pass::shadow ? *shadow_program_ : *program);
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
  if (kind == Instance::plane) glDisable(GL_CULL_FACE);  // the vertex shader decides
  glDrawArraysInstanced(GL_TRIANGLES, 0, (kind == Instance::plane ? 6 : 36) * cells * cells, instance_count_);
  glEnable(GL_CULL_FACE);
}

void Renderer::draw_particles(const Buffer& buffer, int count, Pass pass) const {
  if (count == 0) return;
  const GlObject& program = pass == Pass::labels ? labelling_->particle_program : particle_program_;
  glUseProgram(pass == Pass::shadow ? *particle_shadow_program_ : *program);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, *buffer.object);
  glUniform1i(2, static_cast<int>(pass));
  if (pass == Pass::opaque) glEnable(GL_SAMPLE_ALPHA_TO_COVERAGE);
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

/// The bodies hide them, except in the view of contacts.
void Renderer::draw_joints(double blend) const {
  std::vector<glm::vec4> ends = joints_.at(newest_);
  const std::vector<glm::vec4>& before = joints_.at(1 - newest_);
  for (std::size_t i = 0; can_blend_ && before.size() == ends.size() && i < ends.size(); ++i)
    ends[i] = glm::mix(before[i], ends[i], static_cast<float>(blend));
  if (view_ != View::contacts) glEnable(GL_DEPTH_TEST);
  draw_lines(ends);
  glDisable(GL_DEPTH_TEST);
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

void Renderer::draw(const Sight& sight, const glm::ivec2& size, const Marks& marks, double blend) {
  // A window's canvas may have other pixels than its camera counts.
  const glm::dvec2 scale = glm::dvec2(size) / sight.size;
  Sight scaled = sight;
  scaled.size = size;
  scaled.focal *= scale;
  scaled.centre = (sight.centre + 0.5) * scale - 0.5;
  set_uniforms(scaled, marks, blend, false);
  draw_scene(size, marks);
  draw_joints(blend);
}

void Renderer::draw_true_shapes(const Sight& sight) {
  set_uniforms(sight, {}, 1, true);
  draw_scene(sight.size, {});
}

Labels Renderer::label(const Sight& sight) {
  if (!labelling_) labelling_ = std::make_unique<Labelling>();
  std::unique_ptr<LabelCanvas>& canvas = labelling_->canvas;
  if (!canvas || canvas->size() != glm::ivec2(sight.size)) canvas = std::make_unique<LabelCanvas>(sight.size);
  set_uniforms(sight, {}, 1, true);
  glBindVertexArray(*vertex_array_);
  glEnable(GL_DEPTH_TEST);
  glEnable(GL_CULL_FACE);
  reverse_depth(true);
  canvas->bind();
  for (const Instance::Kind kind : {Instance::box, Instance::sphere, Instance::surface, Instance::plane})
    draw_bodies(kind, Pass::labels);
  draw_particles(grains_, grain_count_, Pass::labels);
  return canvas->read();
}

void Renderer::draw_scene(const glm::ivec2& size, const Marks& marks) {
  if (!canvas_ || canvas_->size() != size) canvas_ = std::make_unique<Canvas>(size, high_quality_ ? 8 : 0);
  glBindVertexArray(*vertex_array_);
  glEnable(GL_DEPTH_TEST);
  glEnable(GL_CULL_FACE);
  const auto draw_solids = [&](Pass pass) {
    for (const Instance::Kind kind : {Instance::box, Instance::sphere, Instance::surface}) draw_bodies(kind, pass);
  };

  reverse_depth(false);
  shadows_.bind_for_drawing();
  glClear(GL_DEPTH_BUFFER_BIT);
  if (view_ != View::contacts) draw_solids(Pass::shadow);
  draw_particles(grains_, grain_count_, Pass::shadow);
  shadows_.bind_for_reading();

  reverse_depth(true);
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
