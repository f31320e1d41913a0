// Put before every fragment shader.

layout(binding = 0) uniform sampler2DShadow shadow_map;

// The share of the sun that reaches a point: taps on a golden-angle spiral give the shadow a soft edge.
float sunlight(vec3 point, vec3 normal, float softness) {
  vec3 place = (light_projection * vec4(point + normal * shadow_texel * (1 + 1.5 * softness), 1)).xyz * 0.5 + 0.5;
  vec2 texel = 1.0 / vec2(textureSize(shadow_map, 0));
  float total = 0;
  for (int i = 0; i < shadow_taps; ++i) {
    float angle = 2.39996 * i;
    vec2 offset = vec2(cos(angle), sin(angle)) * sqrt((i + 0.5) / shadow_taps) * softness;
    total += texture(shadow_map, vec3(place.xy + offset * texel, clamp(place.z, 0.0001, 1.0)));
  }
  return total / shadow_taps;
}

vec3 shade(vec3 colour, vec3 point, vec3 normal, float gloss, float sun) {
  vec3 to_eye = normalize(eye - point);
  vec3 light = colour * ambient * (mix(vec3(0.13, 0.12, 0.11), vec3(0.27, 0.30, 0.35), dot(normal, sky) * 0.5 + 0.5) + 0.10 * max(dot(normal, to_eye), 0.0));
  for (int i = 0; i < light_count; ++i) {
    vec3 towards = light_places[i].xyz - point * light_places[i].w;
    vec3 way = normalize(towards);
    float facing = max(dot(normal, way), 0.0) / dot(towards, towards) * (i == 0 && light_places[0].w == 0 ? sun : 1.0);
    float highlight = gloss * pow(max(dot(normal, normalize(way + to_eye)), 0.0), 20 + 80 * gloss);
    light += (colour + highlight) * light_colours[i].rgb * facing;
  }
  return light;
}

// Through the middle of this pixel, and one metre long along the camera's axis.
vec3 pixel_ray() {
  vec2 slope = (gl_FragCoord.xy - lens.zw) / lens.xy;
  return cross(up, right) + right * slope.x + up * slope.y;
}

// Where that ray meets a ball: the normal, and how far from the ball's middle it passes, in radii.
vec4 on_ball(vec3 centre, float radius) {
  vec3 way = normalize(pixel_ray());
  vec3 off = ((eye - centre) - way * dot(eye - centre, way)) / radius;
  return vec4(normalize(off - way * sqrt(max(1 - dot(off, off), 0.0))), length(off));
}

float depth_of(vec3 point) { return dot(point - eye, cross(up, right)); }

// For gl_FragDepth.
float nearness(float depth) { return view_projection[3][2] / depth; }

// What the mouse is over glows, and what is selected more so.
vec3 mark(vec3 light, int body) {
  if (body == selected) return light * 0.55 + vec3(0.02, 0.22, 0.50);
  if (body == hovered) return refused != 0 ? light * 0.6 + vec3(0.30, 0.01, 0.01) : light * 1.2 + vec3(0.10, 0.16, 0.18);
  return light;
}
