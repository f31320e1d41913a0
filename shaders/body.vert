// Places a body's vertices. A bevelled box, a ball or a plane is made out of nothing but the vertex's number: six
// faces of cells x cells quads. Any other shape brings its triangles.

layout(std430, binding = 0) readonly buffer Now { Instance now[]; };
layout(std430, binding = 1) readonly buffer Before { Instance before[]; };
layout(std430, binding = 2) readonly buffer Bodies { int bodies[]; };
layout(std430, binding = 3) readonly buffer Grains { Particle grains[]; };
layout(location = 0) uniform int kind;  // instances of other kinds are collapsed
layout(location = 1) uniform int cells;
layout(location = 2) uniform int pass;
layout(location = 3) uniform int first_body;
layout(location = 4) uniform int first_grain;  // -1 unless the body is soft
layout(location = 5) uniform bool sheet;
layout(location = 6) uniform int coat;

layout(location = 0) in vec3 given_point;
layout(location = 1) in vec3 given_normal;
layout(location = 2) in ivec4 skin_grains;
layout(location = 3) in vec4 skin_weights;
layout(location = 4) in vec2 given_uv;
layout(location = 5) in vec4 given_tint;

out vec3 point, normal, own_point, tint;
out vec2 uv;
out float bevelled;  // from 0 on a face to 1 in the middle of a bevel
flat out int body;
flat out vec3 half_size, middle;
flat out vec4 paint;  // its alpha is zero when no colour was given
flat out vec4 facts;  // load, static, touching, glass

const ivec2 corners[6] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};

// Sets own_point and bevelled, and returns the normal there.
vec3 generate(Instance it) {
  int quad = gl_VertexID / 6;
  int face = kind == PLANE ? 1 : quad / (cells * cells);
  vec2 across = vec2(2 * (ivec2(quad % cells, quad / cells % cells) + corners[gl_VertexID % 6]) - cells) / cells;
  float side = face < 3 ? 1 : -1;
  mat3 axes = mat3(1);
  mat3 frame = mat3(axes[(face + 1) % 3] * side, axes[(face + 2) % 3], axes[face % 3] * side);

  if (kind == PLANE) {
    vec3 nearest = rotate(vec4(-it.orientation.xyz, it.orientation.w), focus - it.position) * vec3(1, 0, 1);
    own_point = frame * vec3(across, 0);
    own_point = it.half_size == vec3(0) ? nearest + own_point * reach * 12 : own_point * it.half_size;
    return frame[2];
  }
  if (kind == SPHERE) {
    vec3 outward = normalize(frame * vec3(tan(across * 0.785398), 1));
    own_point = outward * it.half_size * (pass == LABELS ? 1.05 : 1.0);  // round the true ball
    return outward;
  }
  float bevel = 0.11 * min(it.half_size.x, min(it.half_size.y, it.half_size.z));
  vec3 outward = normalize(frame * vec3(trunc(across * 1.01), 1));
  bevelled = max(trunc(abs(across.x) * 1.01), trunc(abs(across.y) * 1.01));
  own_point = (frame * vec3(sign(across), 1)) * (it.half_size - bevel) + outward * bevel;
  if (true_shapes == 0) return outward;
  own_point = (frame * vec3(sign(across), 1)) * (it.half_size - bevel) + frame * vec3(trunc(across * 1.01), 1) * bevel;
  return frame[2];
}

void follow_grains() {
  point = normal = vec3(0);
  for (int k = 0; k < 4; ++k) {
    Particle grain = grains[first_grain + skin_grains[k]];
    vec4 rotation = vec4(unpackSnorm2x16(grain.rotation.x), unpackSnorm2x16(grain.rotation.y));
    point += skin_weights[k] * (grain.position + rotate(rotation, given_point));
    normal += skin_weights[k] * rotate(rotation, given_normal);
  }
}

void main() {
  body = kind == SURFACE ? bodies[first_body + gl_InstanceID] : gl_InstanceID;
  Instance it = now[body];
  bool glass = kind == SURFACE && sheet && it.is_static != 0 && coat == BARE && true_shapes == 0;
  gl_Position = vec4(2, 2, 2, 1);
  if (it.kind != kind || glass != (pass == GLASS)) return;
  if (blend < 1) {
    Instance old = before[body];
    it.position = mix(old.position, it.position, blend);
    it.orientation = normalize(mix(dot(old.orientation, it.orientation) < 0 ? -old.orientation : old.orientation, it.orientation, blend));
  }

  bevelled = 0;
  own_point = given_point;
  normal = rotate(it.orientation, kind == SURFACE ? given_normal : generate(it));
  point = it.position + rotate(it.orientation, own_point);
  if (kind == SURFACE && first_grain >= 0) follow_grains();
  // Only a capture sees the outside of a bin.
  if (kind == PLANE && dot(eye - it.position, normal) < 0 && (true_shapes == 0 || it.half_size == vec3(0))) return;
  half_size = it.half_size;
  middle = it.position;
  uv = given_uv;
  tint = pow(given_tint.rgb, vec3(2.2));
  paint = unpackUnorm4x8(it.colour);
  facts = vec4(it.load, it.is_static, it.touching, glass);
  gl_Position = (pass == SHADOW ? light_projection : view_projection) * vec4(point, 1);
  // An endless plane may be seen in any pixel.
  if (pass == LABELS && kind == PLANE && it.half_size == vec3(0)) gl_Position = vec4(2 * vec2(corners[gl_VertexID]) - 1, 0.5, 1);
}
