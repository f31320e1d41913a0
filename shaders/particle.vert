// A square that faces the eye, on which the fragment shader paints a sphere.

layout(std430, binding = 0) readonly buffer Particles { Particle particles[]; };
layout(location = 2) uniform int pass;

out vec2 place;
flat out vec4 sphere;
flat out float load;
flat out int body, on_edge, number;

void main() {
  const vec2 corners[6] = {{-1, -1}, {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}};
  Particle it = particles[gl_VertexID / 6];
  place = corners[gl_VertexID % 6];
  load = it.on_edge == COLLIDING ? uintBitsToFloat(it.rotation.y) : 0;
  // The loaded ones lie between bodies, and are seen through the others.
  if (it.on_edge == COLLIDING) it.radius *= load > 0 ? 1.15 : 0.55;
  sphere = vec4(it.position, it.radius);
  body = it.body;
  on_edge = it.on_edge;
  number = gl_VertexID / 6;
  if (it.body >= 0 && view != PARTICLES) it.radius = 0;  // a soft body shows its skin instead
  gl_Position = view_projection * vec4(it.position + (right * place.x + up * place.y) * it.radius, 1);
  if (pass == SHADOW) {
    vec3 sideways = normalize(cross(vec3(0, 1, 0), to_light));
    gl_Position = light_projection * vec4(it.position + (sideways * place.x + cross(to_light, sideways) * place.y) * it.radius, 1);
  }
}
