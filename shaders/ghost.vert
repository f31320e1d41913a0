// The box of a Ghost, from the vertex's number.

layout(location = 0) uniform vec3 centre;
layout(location = 1) uniform vec4 orientation;
layout(location = 2) uniform vec3 half_size;

out vec2 across;  // from -1 to 1 over a face

void main() {
  const vec2 corners[6] = {{-1, -1}, {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}};
  int face = gl_VertexID / 6;
  float side = face < 3 ? 1 : -1;
  mat3 axes = mat3(1);
  across = corners[gl_VertexID % 6];
  vec3 corner = mat3(axes[(face + 1) % 3] * side, axes[(face + 2) % 3], axes[face % 3] * side) * vec3(across, 1);
  gl_Position = view_projection * vec4(centre + rotate(orientation, corner * half_size), 1);
}
