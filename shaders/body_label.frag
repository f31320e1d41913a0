// What a pixel shows of a body. Balls and planes are worked out exactly.
layout(location = 0) uniform int kind;
in vec3 point, normal;
flat in int body;
flat in vec3 half_size, middle;
layout(location = 0) out vec4 surface;
layout(location = 1) out int id;

void main() {
  surface = vec4(normalize(gl_FrontFacing ? normal : -normal), depth_of(point));
  if (kind == PLANE) {
    vec3 facing = normalize(dot(eye - middle, normal) < 0 ? -normal : normal);
    surface = vec4(facing, dot(middle - eye, facing) / dot(pixel_ray(), facing));
    if (dot(pixel_ray(), facing) >= 0) discard;
  }
  if (kind == SPHERE) {
    vec4 hit = on_ball(middle, half_size.x);
    if (hit.w > 1) discard;
    surface = vec4(hit.xyz, depth_of(middle + hit.xyz * half_size.x));
  }
  if (surface.w <= 0) discard;
  id = body;
  gl_FragDepth = nearness(surface.w);
}
