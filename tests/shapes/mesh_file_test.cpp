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
std::map<std::string, std::string> brick_files(const Vec3& centre = Vec3(0)) {
  const Triangles mesh = box_mesh({3, 2, 1}, centre);
  const std::string ply =
      "element vertex 8\nproperty double x\nproperty double y\nproperty double z\nelement face 12\n"
      "property list uchar int vertex_indices\nend_header\n";
  std::map<std::string, std::string> files{{"text.ply", "ply\nformat ascii 1.0\n" + ply},
                                           {"binary.ply", "ply\nformat binary_little_endian 1.0\n" + ply},
                                           {"text.stl", "solid a\n"},
                                           {"binary.STL", "solid" + std::string(75, ' ') + bytes_of(12)}};
  for (const Vec3& vertex : mesh.vertices) {
    files["a.obj"] += "v " + words_of(vertex) + "\n";
    files["text.ply"] += words_of(vertex) + "\n";
    files["binary.ply"] += bytes_of(std::array{vertex.x, vertex.y, vertex.z});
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

/// A GLB whose JSON is followed by `filler`, which its length does not count.
std::string glb_of(const std::string& json, const std::string& filler, const std::string& buffer) {
  const auto size = [](std::size_t bytes) { return bytes_of(static_cast<int>(bytes)); };
  return "glTF" + size(2) + size(28 + json.size() + filler.size() + buffer.size()) + size(json.size()) + "JSON" + json +
         filler + size(buffer.size()) + std::string("BIN\0", 4) + buffer;
}

/// One mesh of 36 corners. The arguments are more keys for its node, its accessor and its buffer.
std::string gltf_of(const std::string& node, const std::string& accessor, const std::string& buffer, int stride = 12) {
  return fmt::format(R"({{"asset":{{"version":"2.0"}},"scenes":[{{"nodes":[0]}}],"nodes":[{{"mesh":0{0}}}],
    "meshes":[{{"primitives":[{{"attributes":{{"POSITION":0}},"material":7}}]}}],
    "accessors":[{{"bufferView":0,"count":36,"type":"VEC3",{1}}}],
    "bufferViews":[{{"buffer":0,"byteLength":{3},"byteStride":{4}}}],"buffers":[{{"byteLength":{3}{2}}}]}})",
                     node, accessor, buffer, 36 * stride, stride);
}

/// The corners of the brick's triangles, each as `write` gives it.
template <class Write>
std::string brick_corners(const Write& write) {
  const Triangles mesh = box_mesh({3, 2, 1});
  std::string bytes;
  for (const auto& corners : mesh.corners) {
    for (const int corner : corners) bytes += write(mesh.vertices[corner]);
  }
  return bytes;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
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
  testing::AssertionResult is_brick(const std::string& name, const std::string& bytes) const {
    return near(read(name, bytes).principal_moments, {2.5, 5, 6.5}, 1e-6) << " in " << name;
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

TEST_F(MeshFile, SurveyCoordinatesKeepTheirDigits) {
  const Vec3 far(500000.01, 4000000.02, 100.03);
  for (const auto& [name, bytes] : brick_files(far)) {
    if (name == "binary.STL" || name == "a.glb") continue;  // they hold floats
    EXPECT_TRUE(is_brick(name, bytes));
    EXPECT_TRUE(near(read(name, bytes).centroid, far, 1e-8)) << name;
  }
  const std::string json = gltf_of(R"(,"translation":[500000.01,4000000.02,100.03])", R"("componentType":5126)", "");
  const std::string buffer = brick_corners([](const Vec3& v) { return bytes_of(v); });
  EXPECT_TRUE(near(read("a.glb", glb_of(json, "", buffer)).centroid, far, 1e-8));
}

TEST_F(MeshFile, AnObjMayBeSpeltInManyWays) {
  const std::string obj = brick_files().at("a.obj");
  EXPECT_TRUE(is_brick("a.obj", replaced(obj, "0.5", ".5")));
  EXPECT_TRUE(is_brick("a.obj", replaced(obj, ".5", ",5")));
  EXPECT_TRUE(is_brick("a.obj", "# from C:\\models\\\n" + obj));
  EXPECT_TRUE(is_brick("a.obj", "o C:\\models\\\n" + obj));
  EXPECT_TRUE(is_brick("a.obj", replaced(obj, "f ", "\tf \\\n")));
  EXPECT_TRUE(mentions(refusal("a.obj", obj + "f 0 1 2\n"), "line 21: there is no vertex 0"));
  EXPECT_TRUE(mentions(refusal("a.obj", obj + "f 1 2 9\n"), "vertex 9"));
}

TEST_F(MeshFile, AnStlNeedsNoNormalsAndNoTrueCount) {
  const std::string text = brick_files().at("text.stl");
  EXPECT_TRUE(is_brick("a.stl", replaced(text, "normal 0 0 0", "normal -nan(ind) 1.#QNAN nan")));
  EXPECT_TRUE(is_brick("a.stl", "\n  " + replaced(text, "solid a", "solid a vertex")));
  std::string binary = brick_files().at("binary.STL");
  EXPECT_TRUE(is_brick("a.stl", binary + std::string(100, '\xff')));
  for (const int count : {0, 7}) EXPECT_TRUE(is_brick("a.stl", binary.replace(80, 4, bytes_of(count))));
  EXPECT_TRUE(mentions(refusal("a.stl", binary.substr(0, binary.size() - 9)), "counts 7 triangles"));
}

TEST_F(MeshFile, APlyIsReadByItsHeaderAlone) {
  const std::string binary = brick_files().at("binary.ply");
  EXPECT_TRUE(is_brick("a.ply", replaced(binary, "end_header\n" + bytes_of(-1.5).substr(0, 1), "end_header\n\n")));
  const std::string text = brick_files().at("text.ply");
  EXPECT_TRUE(mentions(refusal("a.ply", replaced(text, "face 12", "face 9")), "than its header counts"));

  const std::string cloud = replaced(text.substr(0, text.find("\n3 ")), "face 12", "face 0");
  EXPECT_TRUE(mentions(refusal("a.ply", cloud), "cloud of points"));
  EXPECT_EQ(load_points(folder.path("a.ply")).size(), 8);
  EXPECT_TRUE(
      is_brick("a.ply", replaced(cloud, "face 0", "tristrips 1") + "\n20 0 2 1 3 5 7 4 6 0 2 -1 0 1 4 5 -1 2 6 3 7\n"));
}

TEST_F(MeshFile, AGltfFindsItsBuffer) {
  const std::string floats = R"("componentType":5126)";
  const std::string buffer = brick_corners([](const Vec3& v) { return bytes_of(v); });
  folder.write("my brick.bin", buffer);
  EXPECT_TRUE(is_brick("a.gltf", "\xef\xbb\xbf" + gltf_of("", floats, R"(,"uri":"my%20brick.bin")")));
  EXPECT_TRUE(mentions(refusal("a.gltf", gltf_of("", floats, R"(,"uri":"b.bin")")), R"("b.bin": there is no such)"));
  for (std::string json = gltf_of("", floats, ""); json.size() < gltf_of("", floats, "    ").size(); json += ' ') {
    EXPECT_TRUE(is_brick("a.glb", glb_of(json, "", buffer)));
    EXPECT_TRUE(is_brick("a.glb", glb_of(json, std::string(3 - (json.size() + 3) % 4, '\0'), buffer)));
  }
}

TEST_F(MeshFile, AGltfMayHaveQuantizedPositions) {
  const std::string shorts = brick_corners([](const Vec3& v) { return bytes_of(glm::i16vec4(v * 2.0, 0)); });
  const std::string json = gltf_of(R"(,"scale":[0.5,0.5,0.5])", R"("componentType":5122)", "", 8);
  EXPECT_TRUE(is_brick("a.glb", glb_of(json, "", shorts)));
  // Three bytes, each 0 or 255, are four digits of base64.
  const std::string digits = brick_corners([](const Vec3& v) {
    constexpr std::array corners{"AAAA", "/wAA", "AP8A", "//8A", "AAD/", "/wD/", "AP//", "////"};
    return corners.at((v.x > 0 ? 1 : 0) + (v.y > 0 ? 2 : 0) + (v.z > 0 ? 4 : 0));
  });
  EXPECT_TRUE(is_brick("a.gltf", gltf_of(R"(,"scale":[3,2,1])", R"("componentType":5121,"normalized":true)",
                                         R"(,"uri":"data:application/octet-stream;base64,)" + digits + '"', 3)));
  const std::string packed = R"({"extensionsRequired":["EXT_meshopt_compression"],)" + json.substr(1);
  EXPECT_TRUE(mentions(refusal("a.glb", glb_of(packed, "", shorts)), "without compression"));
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
