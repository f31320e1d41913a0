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
  vec3 facing = pass == SHADOW ? to_light : normalize(eye - it.position);
  vec3 sideways = normalize(cross(abs(dot(facing, up)) < 0.9 ? up : right, facing));
  // From near by, a ball's outline is wider than its middle.
  float size = it.radius * (pass == SHADOW ? 1.0 : inversesqrt(max(1 - it.radius * it.radius / dot(eye - it.position, eye - it.position), 0.01)));
  vec3 corner = it.position + (sideways * place.x + cross(facing, sideways) * place.y) * size;
  gl_Position = (pass == SHADOW ? light_projection : view_projection) * vec4(corner, 1);
}
