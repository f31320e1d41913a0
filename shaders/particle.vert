// A square that faces the eye, on which the fragment shader paints a sphere.

struct Particle {
  vec3 position;
  float radius;
  int body, on_edge;  // body is -1 for a contact point
  int unused[2];
};
layout(std430, binding = 0) readonly buffer Particles { Particle particles[]; };

out vec2 place;
flat out vec4 sphere;
flat out int body, on_edge;

void main() {
  const vec2 corners[6] = {{-1, -1}, {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}};
  Particle it = particles[gl_VertexID / 6];
  place = corners[gl_VertexID % 6];
  sphere = vec4(it.position, it.radius);
  body = it.body;
  on_edge = it.on_edge;
  gl_Position = view_projection * vec4(it.position + (right * place.x + up * place.y) * it.radius, 1);
}
