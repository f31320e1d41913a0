// What a pixel shows of a loose grain, which has no id.
flat in vec4 sphere;
layout(location = 0) out vec4 surface;
layout(location = 1) out int id;

void main() {
  vec4 hit = on_ball(sphere.xyz, sphere.w);
  if (hit.w > 1) discard;
  surface = vec4(hit.xyz, depth_of(sphere.xyz + hit.xyz * sphere.w));
  id = -1;
  gl_FragDepth = nearness(surface.w);
}
