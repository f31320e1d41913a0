// Makes a bevelled box, a ball or a plane out of nothing but the vertex's number: six faces of cells x cells quads.

layout(std430, binding = 0) readonly buffer Now { Instance now[]; };
layout(std430, binding = 1) readonly buffer Before { Instance before[]; };
layout(location = 0) uniform int kind;  // instances of other kinds are collapsed
layout(location = 1) uniform int cells;
layout(location = 2) uniform bool for_shadow;

out vec3 point, normal, own_point;
out float bevelled;  // from 0 on a face to 1 in the middle of a bevel
flat out int body;
flat out vec3 half_size;
flat out vec4 facts;  // load, static, touching, asleep

void main() {
  Instance it = now[gl_InstanceID];
  gl_Position = vec4(2, 2, 2, 1);
  if (it.kind != kind) return;
  if (blend < 1) {
    Instance old = before[gl_InstanceID];
    it.position = mix(old.position, it.position, blend);
    it.orientation = normalize(mix(dot(old.orientation, it.orientation) < 0 ? -old.orientation : old.orientation, it.orientation, blend));
  }

  const ivec2 corners[6] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
  int quad = gl_VertexID / 6;
  int face = kind == PLANE ? 1 : quad / (cells * cells);
  vec2 across = vec2(2 * (ivec2(quad % cells, quad / cells % cells) + corners[gl_VertexID % 6]) - cells) / cells;
  float side = face < 3 ? 1 : -1;
  mat3 axes = mat3(1);
  mat3 frame = mat3(axes[(face + 1) % 3] * side, axes[(face + 2) % 3], axes[face % 3] * side);

  vec3 own_normal;
  bevelled = 0;
  if (kind == PLANE) {
    vec3 nearest = rotate(vec4(-it.orientation.xyz, it.orientation.w), focus - it.position) * vec3(1, 0, 1);
    own_normal = frame[2];
    own_point = nearest + frame * vec3(across * reach * 12, 0);
  } else if (kind == SPHERE) {
    own_normal = normalize(frame * vec3(tan(across * 0.785398), 1));
    own_point = own_normal * it.half_size;
  } else {
    float bevel = 0.11 * min(it.half_size.x, min(it.half_size.y, it.half_size.z));
    own_normal = normalize(frame * vec3(trunc(across * 1.01), 1));
    bevelled = max(trunc(abs(across.x) * 1.01), trunc(abs(across.y) * 1.01));
    own_point = (frame * vec3(sign(across), 1)) * (it.half_size - bevel) + own_normal * bevel;
  }
  point = it.position + rotate(it.orientation, own_point);
  normal = rotate(it.orientation, own_normal);
  body = gl_InstanceID;
  half_size = it.half_size;
  facts = vec4(it.load, it.is_static, it.touching, it.asleep);
  gl_Position = (for_shadow ? light_projection : view_projection) * vec4(point, 1);
}
