layout(location = 0) uniform int kind;

layout(location = 6) uniform int coat;
layout(binding = 1) uniform sampler2D image;
in vec3 point, normal, own_point, tint;
in vec2 uv;
in float bevelled;
flat in int body;
flat in vec3 half_size;
flat in vec4 facts, paint;
out vec4 pixel;

float noise(vec3 p) {
  vec3 cell = floor(p);
  vec3 t = smoothstep(0.0, 1.0, p - cell);
  vec2 o = vec2(0, 1);
  vec4 near = vec4(hash(cell), hash(cell + o.yxx), hash(cell + o.xyx), hash(cell + o.yyx));
  vec4 far = vec4(hash(cell + o.xxy), hash(cell + o.yxy), hash(cell + o.xyy), hash(cell + 1));
  vec4 slice = mix(near, far, t.z);
  return mix(mix(slice.x, slice.y, t.x), mix(slice.z, slice.w, t.x), t.y);
}

// Each block is sawn from its own place in a trunk that runs along its longest side.
vec3 wood() {
  vec3 size = half_size;
  vec3 p = own_point;
  if (size.y > size.x && size.y >= size.z) {
    p = p.yxz;
    size = size.yxz;
  } else if (size.z > size.x) {
    p = p.zyx;
    size = size.zyx;
  }
  vec3 seed = vec3(hash(vec3(body, 2, 0)), hash(vec3(body, 3, 0)), hash(vec3(body, 4, 0)));
  p = p / max(size.y, size.z) + vec3(50, 7, 7) * (seed - 0.5);
  p.yz += (p.x - 50 * (seed.x - 0.5)) * 0.16 * (seed.zy - 0.5);
  float ring = (length(p.yz) + 0.35 * noise(p * vec3(0.3, 1.1, 1.1))) * (3.2 + 2 * seed.x);
  float sharp = 1 - smoothstep(0.2, 0.7, fwidth(ring));  // finer than a pixel, it would shimmer
  float late_wood = mix(0.3, smoothstep(0.4, 0.85, fract(ring)) * (1 - smoothstep(0.85, 1.0, fract(ring))), sharp);
  float fibre = (noise(p * vec3(0.9, 22, 22)) - 0.5) * (1 - smoothstep(0.03, 0.12, length(fwidth(p.yz))));
  return wood_tone(body) * mix(vec3(1), vec3(0.66, 0.56, 0.46), late_wood) * (1 + 0.22 * fibre);
}

// Six dots show how a painted ball spins.
float spots() {
  vec3 way = abs(normalize(own_point));
  return smoothstep(0.98, 0.985, max(way.x, max(way.y, way.z)));
}

vec3 body_colour() {
  if (view == COLLISIONS) return facts.z > 0 ? vec3(0.75, 0.04, 0.03) : vec3(0.55, 0.58, 0.60);
  if (paint.a > 0 && (view != LOAD || facts.y > 0)) return pow(paint.rgb, vec3(2.2)) * (kind == SPHERE ? 1 - 0.7 * spots() : 1);
  if (coat != BARE && (view != LOAD || facts.y > 0)) return coat == TEXTURED ? tint * texture(image, uv).rgb : tint;
  if (facts.y > 0) return vec3(0.22, 0.25, 0.29);
  if (view == LOAD) return load_colour(facts.x);
  if (kind == BOX) return wood();
  vec3 hue = 0.33 + 0.3 * cos(6.2832 * (hash(vec3(body, 5, 0)) + vec3(0, 0.33, 0.67)));
  if (kind == SURFACE) return hue;
  // A band shows how a ball spins.
  float band = abs(own_point.y) / half_size.y;
  return mix(vec3(0.8), hue, smoothstep(0.25 - fwidth(band), 0.25 + fwidth(band), band));
}

void main() {
  vec3 facing = normalize(gl_FrontFacing ? normal : -normal);
  if (kind == PLANE) {
    // A pool of light on green baize, which fades into the backdrop.
    float away = length(point - focus) / reach;
    vec3 cloth = half_size == vec3(0) || dot(facing, sky) > 0.5 ? vec3(0.035, 0.115, 0.095) : vec3(0.07, 0.09, 0.11);
    vec3 baize = (paint.a > 0 ? pow(paint.rgb, vec3(2.2)) : cloth) * (1.25 - 0.75 * smoothstep(0.5, 4.0, away));
    vec3 light = shade(baize, point, facing, 0, sunlight(point, facing, 2 + 2 * min(away, 2.0)));
    pixel = vec4(develop(mix(light, BACKDROP, smoothstep(2.0, 9.0, away))) + (hash(vec3(gl_FragCoord.xy, 0)) - 0.5) / 255, 1);
    return;
  }
  if (facts.w > 0) {  // glass shows most where it is seen edge on
    float rim = 1 - abs(dot(facing, normalize(eye - point)));
    pixel = vec4(develop(mark(shade(vec3(0.5, 0.65, 0.8), point, facing, 1, 1), body)), 0.07 + 0.5 * rim * rim * rim);
    return;
  }
  // Little light gets into the seams between blocks.
  vec3 colour = body_colour() * (1 - 0.75 * smoothstep(0.05, 0.7, bevelled));
  vec3 light = shade(colour, point, facing, kind == BOX ? 0.12 : kind == SPHERE ? 0.9 : coat == BARE ? 0.45 : 0.1, sunlight(point, facing, 1.8));
  pixel = vec4(develop(mark(light, body)), view == CONTACTS ? 0.10 : 1);
}
