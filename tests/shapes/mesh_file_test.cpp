// Mesh files, whole and damaged, and scenes that name them.
#include <fmt/format.h>

#include "tests/meshes.hpp"

namespace clatter::test {
namespace {

template <class T>
std::string bytes_of(T value) {
  const auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
  return {bytes.begin(), bytes.end()};
}
std::string bytes_of(const Vec3& v) { return bytes_of(glm::vec3(v)); }
std::string words_of(const Vec3& v) { return fmt::format("{} {} {}", v.x, v.y, v.z); }

/// A 3 x 2 x 1 box in each format. The glTF's node doubles a box of half that size.
std::map<std::string, std::string> brick_files() {
  const Triangles mesh = box_mesh({3, 2, 1});
  const std::string ply =
      "element vertex 8\nproperty float x\nproperty float y\nproperty float z\nelement face 12\n"
      "property list uchar int vertex_indices\nend_header\n";
  std::map<std::string, std::string> files{{"text.ply", "ply\nformat ascii 1.0\n" + ply},
                                           {"binary.ply", "ply\nformat binary_little_endian 1.0\n" + ply},
                                           {"text.stl", "solid a\n"},
                                           {"binary.STL", "solid" + std::string(75, ' ') + bytes_of(12)}};
  for (const Vec3& vertex : mesh.vertices) {
    files["a.obj"] += "v " + words_of(vertex) + "\n";
    files["text.ply"] += words_of(vertex) + "\n";
    files["binary.ply"] += bytes_of(vertex);
  }
  std::string buffer;
  for (const auto& [a, b, c] : mesh.corners) {
    files["a.obj"] += fmt::format("f {} {} {}\n", a + 1, b + 1, c + 1);
    files["text.ply"] += fmt::format("3 {} {} {}\n", a, b, c);
    files["binary.ply"] += '\3' + bytes_of(std::array{a, b, c});
    files["text.stl"] += "facet normal 0 0 0\nouter loop\n";
    files["binary.STL"] += bytes_of(Vec3(0));
    for (const int corner : {a, b, c}) {
      files["text.stl"] += "vertex " + words_of(mesh.vertices[corner]) + "\n";
      files["binary.STL"] += bytes_of(mesh.vertices[corner]);
      buffer += bytes_of(mesh.vertices[corner] / 2.0);
    }
    files["text.stl"] += "endloop\nendfacet\n";
    files["binary.STL"] += std::string(2, '\0');
  }
  files["text.stl"] += "endsolid a\n";
  std::string json = R"({"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0]}],
    "nodes":[{"scale":[2,-2,2],"children":[1]},{"mesh":0}],"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
    "accessors":[{"bufferView":0,"componentType":5126,"count":36,"type":"VEC3"}],
    "bufferViews":[{"buffer":0,"byteLength":432}],"buffers":[{"byteLength":432}]})";
  json.resize((json.size() + 3) / 4 * 4, ' ');
  files["a.glb"] = "glTF" + bytes_of(2) + bytes_of(static_cast<int>(28 + json.size() + buffer.size())) +
                   bytes_of(static_cast<int>(json.size())) + "JSON" + json + bytes_of(432) + std::string("BIN\0", 4) +
                   buffer;
  return files;
}

class MeshFile : public testing::Test {
 protected:
  Inspection read(const std::string& name, const std::string& bytes) const {
    folder.write(name, bytes);
    return inspect(Mesh{load_mesh(folder.path(name))});
  }
  std::string refusal(const std::string& name, const std::string& bytes) const {
    return message_of<InputError>([&] { return read(name, bytes); });
  }
  Folder folder;
};

TEST_F(MeshFile, EveryFormatGivesTheSameBody) {
  for (const auto& [name, bytes] : brick_files())
    EXPECT_TRUE(near(read(name, bytes).principal_moments, {2.5, 5, 6.5}, 1e-9)) << name;
}

TEST_F(MeshFile, TextMayHaveAByteOrderMarkAndAnyLineEnds) {
  for (const char* name : {"a.obj", "text.ply", "text.stl"}) {
    for (const char* line_end : {"\r\n", "\r"}) {
      std::string text = "\xef\xbb\xbf";
      const std::string plain = brick_files().at(name);
      for (const char c : plain) text += c == '\n' ? line_end : std::string(1, c);
      EXPECT_NEAR(read(name, text).volume, 6, 1e-9) << name;
    }
  }
}

TEST_F(MeshFile, AConcavePolygonKeepsItsNotch) {
  std::string text;  // an L of area 5, one unit high
  for (const int y : {0, 1}) {
    for (const auto& [x, z] : {std::pair(3, 1), {1, 1}, {1, 3}, {0, 3}, {0, 0}, {3, 0}})
      text += fmt::format("v {} {} {}\n", x, y, z);
  }
  text += "f 1 2 3 4 5 6\nf 12 11 10 9 8 7\n";
  for (int i = 0; i < 6; ++i) text += fmt::format("f {} {} {} {}\n", i + 1, i + 7, (i + 1) % 6 + 7, (i + 1) % 6 + 1);
  EXPECT_NEAR(read("l.obj", text).volume, 5, 1e-9);
  const World world({.bodies = {{.shape = Mesh{load_mesh(folder.path("l.obj"))}}}}, one_cpu);
  EXPECT_FALSE(world.cast_ray({1.3, 5, 1.3}, {0, -1, 0}));
  EXPECT_NEAR(world.cast_ray({0.5, 5, 2}, {0, -1, 0}).value_or(RayHit{}).distance, 4, 1e-4);
}

TEST_F(MeshFile, OneThatIsCutOffIsRefused) {
  for (const auto& [name, bytes] : brick_files()) {
    if (name == "a.obj") continue;  // cut between two lines, it is a sound file with a hole
    for (std::size_t length = 0; length + 4 < bytes.size(); length += 7)
      ASSERT_TRUE(mentions(refusal(name, bytes.substr(0, length)), name + ": ")) << length;
    EXPECT_TRUE(mentions(refusal(name, bytes.substr(0, bytes.size() * 9 / 10)), "cut off"));
  }
  const std::string obj = brick_files().at("a.obj");
  EXPECT_TRUE(mentions(refusal("a.obj", obj.substr(0, obj.size() - 3)), "cut off"));
  EXPECT_TRUE(mentions(refusal("a.obj", obj.substr(0, obj.find('f'))), "no faces"));
}

TEST_F(MeshFile, OtherDamageIsNamed) {
  EXPECT_TRUE(mentions(refusal("a.obj", ""), "empty"));
  EXPECT_TRUE(mentions(refusal("a.obj", "v 0 0 0\nv 1 nan 0\nv 0 1 0\nf 1 2 3\n"), "line 2"));
  EXPECT_TRUE(mentions(refusal("a.obj", "version https://git-lfs.github.com/spec/v1\n"), "git lfs"));
  EXPECT_TRUE(mentions(refusal("a.fbx", "x"), ".obj"));
  std::string stl = brick_files().at("binary.STL");
  EXPECT_TRUE(mentions(refusal("a.stl", stl.replace(96, 4, bytes_of(INFINITY))), "not finite"));
  EXPECT_TRUE(mentions(message_of<InputError>([&] { return load_mesh(folder.path("none.obj")); }), "no such file"));
}

TEST_F(MeshFile, ASceneFindsItBesideItselfAndDoubtsItsUnits) {
  folder.write("a.obj", brick_files().at("a.obj"));
  const auto scene_with = [&](const std::string& keys) {
    folder.write("scene.toml", "[[body]]\nshape = 'mesh'\nfile = 'a.obj'\n" + keys);
    return load_scene(folder.path("scene.toml"));
  };
  EXPECT_TRUE(near(bounds_of(scene_with("units = 'IN'\nscale = 2\nup = 'z'").bodies[0].shape)[1],
                   Vec3(3, 1, 2) * 0.0254, 1e-12));
  EXPECT_TRUE(scene_with("").warnings.empty());
  EXPECT_TRUE(mentions(scene_with("units = 'mm'\nscale = 0.01").warnings.at(0),
                       "scene.toml:3: body.0.file: the mesh is only 0.03 mm"));
  folder.write("a.obj", "v 0 0 0\nv 200 0 0\nv 0 100 0\nf 1 2 3\n");
  EXPECT_TRUE(mentions(scene_with("").warnings.at(0), R"(units = "mm")"));
  EXPECT_TRUE(scene_with("units = 'm'").warnings.empty());
  folder.write("a.obj", "");
  EXPECT_TRUE(mentions(message_of<InputError>([&] { return scene_with(""); }), "scene.toml:3: body.0.file: "));
}

}  // namespace
}  // namespace clatter::test
