flat in vec4 sphere;
flat in float load;
flat in int body, on_edge, number;
out vec4 pixel;

void main() {
  vec4 hit = on_ball(sphere.xyz, sphere.w);
  float cover = clamp((1 - hit.w) / fwidth(hit.w) + 0.5, 0.0, 1.0);
  if (cover == 0) discard;
  vec3 normal = hit.xyz;
  vec3 point = sphere.xyz + normal * sphere.w;
  gl_FragDepth = nearness(depth_of(point));

  vec3 colour = 0.36 + 0.30 * cos(6.2832 * (0.381966 * body + vec3(0, 0.33, 0.67)));
  if (on_edge != 0) colour = vec3(0.9);
  if (on_edge == COLLIDING) colour = load > 0 ? load_colour(load) : vec3(0.25);
  if (body < -1) colour = (body % 2 == 0 ? vec3(0.85, 0.58, 0.22) : vec3(0.20, 0.42, 0.70)) * (0.6 + 0.5 * hash(vec3(number, 6, 0)));
  // The shadows are those of the true shapes, which the particles lie inside.
  float sun = body == -1 || load > 0 ? 1 : sunlight(sphere.xyz + to_light * sphere.w * 3.5, to_light, 1.8);
  vec3 light = shade(body == -1 ? vec3(1.6, 0.9, 0.1) : colour, point, normal, 0.4, sun);
  pixel = vec4(develop(body < 0 ? light : mark(light, body)), cover);
}
