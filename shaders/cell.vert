// The twelve edges of the grid cell that each body lives in.

layout(std430, binding = 0) readonly buffer Now { Instance now[]; };
flat out vec3 colour;

void main() {
  Instance it = now[gl_InstanceID];
  int edge = gl_VertexID / 2;
  int axis = edge / 4;
  mat3 axes = mat3(1);
  vec3 corner = axes[axis] * (gl_VertexID % 2) + axes[(axis + 1) % 3] * (edge % 2) + axes[(axis + 2) % 3] * (edge / 2 % 2);
  colour = vec3(0.35, 0.85, 1);
  // A hair towards the eye, so that lines in the floor show.
  vec3 point = mix(it.cell_corner + corner * it.cell_size, eye, 0.002);
  gl_Position = it.kind != PLANE && it.kind != NONE ? view_projection * vec4(point, 1) : vec4(2, 2, 2, 1);
}
