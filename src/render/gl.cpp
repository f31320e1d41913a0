#include "render/gl.hpp"

#include <stb/stb_image.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "base/embedded.hpp"
#include "clatter/errors.hpp"
#include "render/picture.hpp"

namespace clatter::render {
namespace {

GLint limit(GLenum which) {
  GLint value = 0;
  glGetIntegerv(which, &value);
  return value;
}

std::string shader_text(std::string_view name) {
  const auto files = base::embedded_shaders();
  const auto file = std::ranges::find(files, name, &base::EmbeddedFile::name);
  if (file == files.end()) throw Error("there is no shader " + std::string(name));
  return "#line 1\n" + std::string(file->text);
}

GlObject compile(GLenum kind, std::string_view name) {
  GlObject shader(glCreateShader(kind), [](GLuint id) { glDeleteShader(id); });
  const std::string text = "#version 450 core\n" + shader_text("common.glsl") +
                           (kind == GL_FRAGMENT_SHADER ? shader_text("lighting.glsl") : "") + shader_text(name);
  const char* const source = text.c_str();
  glShaderSource(*shader, 1, &source, nullptr);
  glCompileShader(*shader);
  GLint compiled = 0;
  glGetShaderiv(*shader, GL_COMPILE_STATUS, &compiled);
  if (compiled != 0) return shader;
  std::array<char, 2048> log{};
  glGetShaderInfoLog(*shader, log.size(), nullptr, log.data());
  throw DeviceError("the graphics driver refused the shader " + std::string(name) + ": " + log.data());
}

GlObject make_renderbuffer(GLenum format, const glm::ivec2& size, int samples) {
  const int most = limit(GL_MAX_RENDERBUFFER_SIZE);
  if (std::max(size.x, size.y) > most)
    throw InputError("this graphics driver draws at most " + std::to_string(most) +
                     " pixels each way; choose a smaller size");
  GLuint id = 0;
  glCreateRenderbuffers(1, &id);
  glNamedRenderbufferStorageMultisample(id, std::min(samples, limit(GL_MAX_SAMPLES)), format, size.x, size.y);
  return {id, [](GLuint name) { glDeleteRenderbuffers(1, &name); }};
}

GlObject make_framebuffer() {
  GLuint id = 0;
  glCreateFramebuffers(1, &id);
  return {id, [](GLuint name) { glDeleteFramebuffers(1, &name); }};
}

GlObject blank_texture() {
  GLuint id = 0;
  glCreateTextures(GL_TEXTURE_2D, 1, &id);
  return {id, [](GLuint name) { glDeleteTextures(1, &name); }};
}

/// Of the framebuffer that is bound for reading, from the top row down. A pixel has `channels` elements.
template <class T>
std::vector<T> read_pixels(const glm::ivec2& size, int channels, GLenum format, GLenum type) {
  const std::size_t row = static_cast<std::size_t>(channels) * size.x;
  std::vector<T> pixels(row * size.y);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(0, 0, size.x, size.y, format, type, pixels.data());
  if (const GLenum error = glGetError(); error != GL_NO_ERROR)
    throw DeviceError("drawing failed with OpenGL error " + std::to_string(error));
  for (int y = 0; y < size.y / 2; ++y)  // OpenGL's rows go upwards
    std::ranges::swap_ranges(std::span(pixels).subspan(y * row, row),
                             std::span(pixels).subspan((size.y - 1 - y) * row, row));
  return pixels;
}

void check_complete(const GlObject& framebuffer) {
  if (glCheckNamedFramebufferStatus(*framebuffer, GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
    throw DeviceError("the graphics driver has no room for the picture; choose a smaller size or a lower quality");
  }
}

}  // namespace

void load_gl(GLADloadfunc loader) {
  if (gladLoadGL(loader) == 0 || GLAD_GL_VERSION_4_5 == 0)
    throw DeviceError(std::string("OpenGL 4.5 is needed; ") + gl_remedy);
}

std::string renderer_name() { return reinterpret_cast<const char*>(glGetString(GL_RENDERER)); }

GlObject make_buffer() {
  GLuint id = 0;
  glCreateBuffers(1, &id);
  return {id, [](GLuint name) { glDeleteBuffers(1, &name); }};
}

GlObject make_vertex_array() {
  GLuint id = 0;
  glCreateVertexArrays(1, &id);
  return {id, [](GLuint name) { glDeleteVertexArrays(1, &name); }};
}

GlObject make_program(std::string_view vertex, std::string_view fragment) {
  GlObject program(glCreateProgram(), [](GLuint id) { glDeleteProgram(id); });
  glAttachShader(*program, *compile(GL_VERTEX_SHADER, vertex));
  glAttachShader(*program, *compile(GL_FRAGMENT_SHADER, fragment));
  glLinkProgram(*program);
  GLint linked = 0;
  glGetProgramiv(*program, GL_LINK_STATUS, &linked);
  if (linked != 0) return program;
  std::array<char, 2048> log{};
  glGetProgramInfoLog(*program, log.size(), nullptr, log.data());
  throw DeviceError("the graphics driver could not link " + std::string(vertex) + " and " + std::string(fragment) +
                    ": " + log.data());
}

Canvas::Canvas(const glm::ivec2& size, int samples)
    : size_(size),
      colour_(make_renderbuffer(GL_RGBA8, size, samples)),
      depth_(make_renderbuffer(GL_DEPTH_COMPONENT32F, size, samples)),
      drawn_(make_framebuffer()),
      plain_colour_(make_renderbuffer(GL_RGBA8, size, 0)),
      plain_(make_framebuffer()) {
  glNamedFramebufferRenderbuffer(*drawn_, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, *colour_);
  glNamedFramebufferRenderbuffer(*drawn_, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, *depth_);
  glNamedFramebufferRenderbuffer(*plain_, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, *plain_colour_);
  check_complete(drawn_);
  check_complete(plain_);
}

void Canvas::bind() const {
  glBindFramebuffer(GL_FRAMEBUFFER, *drawn_);
  glViewport(0, 0, size_.x, size_.y);
}

void Canvas::resolve() const {
  glBlitNamedFramebuffer(*drawn_, *plain_, 0, 0, size_.x, size_.y, 0, 0, size_.x, size_.y, GL_COLOR_BUFFER_BIT,
                         GL_NEAREST);
}

void Canvas::show(const glm::ivec2& size) const {
  resolve();
  glBlitNamedFramebuffer(*plain_, 0, 0, 0, size_.x, size_.y, 0, 0, size.x, size.y, GL_COLOR_BUFFER_BIT,
                         size == size_ ? GL_NEAREST : GL_LINEAR);
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

Picture Canvas::read() const {
  resolve();
  glBindFramebuffer(GL_READ_FRAMEBUFFER, *plain_);
  return {size_.x, size_.y, read_pixels<unsigned char>(size_, 3, GL_RGB, GL_UNSIGNED_BYTE)};
}

LabelCanvas::LabelCanvas(const glm::ivec2& size)
    : size_(size),
      surfaces_(make_renderbuffer(GL_RGBA32F, size, 0)),
      ids_(make_renderbuffer(GL_R32I, size, 0)),
      depth_(make_renderbuffer(GL_DEPTH_COMPONENT32F, size, 0)),
      drawn_(make_framebuffer()) {
  constexpr std::array<GLenum, 2> targets{GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1};
  glNamedFramebufferRenderbuffer(*drawn_, targets[0], GL_RENDERBUFFER, *surfaces_);
  glNamedFramebufferRenderbuffer(*drawn_, targets[1], GL_RENDERBUFFER, *ids_);
  glNamedFramebufferRenderbuffer(*drawn_, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, *depth_);
  glNamedFramebufferDrawBuffers(*drawn_, targets.size(), targets.data());
  check_complete(drawn_);
}

void LabelCanvas::bind() const {
  glBindFramebuffer(GL_FRAMEBUFFER, *drawn_);
  glViewport(0, 0, size_.x, size_.y);
  constexpr std::array<float, 4> zeros{};
  constexpr std::array<int, 4> nobody{-1};
  glClearBufferfv(GL_COLOR, 0, zeros.data());
  glClearBufferiv(GL_COLOR, 1, nobody.data());
  glClearBufferfv(GL_DEPTH, 0, zeros.data());
}

Labels LabelCanvas::read() const {
  Labels labels;
  glBindFramebuffer(GL_READ_FRAMEBUFFER, *drawn_);
  glReadBuffer(GL_COLOR_ATTACHMENT0);
  labels.surfaces = read_pixels<glm::vec4>(size_, 1, GL_RGBA, GL_FLOAT);
  glReadBuffer(GL_COLOR_ATTACHMENT1);
  labels.ids = read_pixels<int>(size_, 1, GL_RED_INTEGER, GL_INT);
  return labels;
}

GlObject make_texture(std::string_view image) {
  const auto* const bytes = reinterpret_cast<const stbi_uc*>(image.data());
  const auto length = static_cast<int>(image.size());
  glm::ivec2 size(0);
  int channels = 0;
  const int most = limit(GL_MAX_TEXTURE_SIZE);
  if (stbi_info_from_memory(bytes, length, &size.x, &size.y, &channels) != 0 && std::max(size.x, size.y) > most)
    throw InputError("a mesh's texture is over this graphics driver's " + std::to_string(most) +
                     " pixels each way; make it smaller");
  const Picture picture = decode_picture(image);
  GlObject texture = blank_texture();
  glTextureStorage2D(*texture, static_cast<GLsizei>(std::bit_width(static_cast<unsigned>(std::max(size.x, size.y)))),
                     GL_SRGB8_ALPHA8, size.x, size.y);
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  glTextureSubImage2D(*texture, 0, 0, 0, size.x, size.y, GL_RGB, GL_UNSIGNED_BYTE, picture.rgb.data());
  glGenerateTextureMipmap(*texture);
  glTextureParameteri(*texture, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
  return texture;
}

ShadowMap::ShadowMap(int size) : size_(size), texture_(blank_texture()), framebuffer_(make_framebuffer()) {
  glTextureStorage2D(*texture_, 1, GL_DEPTH_COMPONENT24, size, size);
  for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
    glTextureParameteri(*texture_, filter, GL_LINEAR);
  for (const GLenum wrap : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
    glTextureParameteri(*texture_, wrap, GL_CLAMP_TO_BORDER);
  const std::array<float, 4> lit{1, 1, 1, 1};
  glTextureParameterfv(*texture_, GL_TEXTURE_BORDER_COLOR, lit.data());
  glTextureParameteri(*texture_, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
  glNamedFramebufferTexture(*framebuffer_, GL_DEPTH_ATTACHMENT, *texture_, 0);
  glNamedFramebufferDrawBuffer(*framebuffer_, GL_NONE);
  check_complete(framebuffer_);
}

void ShadowMap::bind_for_drawing() const {
  glBindTextureUnit(0, 0);
  glBindFramebuffer(GL_FRAMEBUFFER, *framebuffer_);
  glViewport(0, 0, size_, size_);
}

void ShadowMap::bind_for_reading() const {
  glBindTextureUnit(0, *texture_);
  glBindSampler(0, 0);
}

}  // namespace clatter::render
