// Put before every shader. The records are those of clatter/drawing.hpp, and the block is Uniforms in renderer.cpp.

struct Instance {
  vec3 position;
  int kind;
  vec4 orientation;
  vec3 half_size;
  float load;
  vec3 cell_corner;
  float cell_size;
  int is_static, touching, asleep;
  uint colour;
};
struct Particle {
  vec3 position;
  float radius;
  int body, on_edge;  // body is -1 for a contact point, and lower for a loose grain
  uvec2 rotation;
};
const int BOX = 0, SPHERE = 1, PLANE = 2, NONE = 3, SURFACE = 4;
const int COLLIDING = 2;  // a Particle's on_edge; its rotation then holds its force and its load
const int OPAQUE = 0, SHADOW = 1, GLASS = 2, LABELS = 3;
const int BARE = 0, TINTED = 1, TEXTURED = 2;
const int SOLID = 0, PARTICLES = 1, GRID = 2, CONTACTS = 3, COLLISIONS = 4, LOAD = 5;

layout(std140, binding = 0) uniform Uniforms {
  mat4 view_projection;
  mat4 light_projection;
  vec3 eye;
  float reach;  // radius of the scene
  vec3 to_light;
  float blend;  // from the step before to the last one
  vec3 focus;   // middle of the scene
  float shadow_texel;
  vec3 right;
  int view;
  vec3 up;
  int shadow_taps;
  int hovered, selected, refused, true_shapes;
  vec4 lens;  // the focal lengths, and gl_FragCoord on the axis
  vec3 sky;   // what is up
  int light_count;
  vec3 ambient;
  vec4 light_places[8];  // w is 0 for the direction to a sun, and 1 for a lamp
  vec4 light_colours[8];
};

vec3 rotate(vec4 q, vec3 v) { return v + 2 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }

float hash(vec3 p) {
  uvec3 bits = uvec3(ivec3(p));
  uint h = bits.x * 0x8da6b343u + bits.y * 0xd8163841u + bits.z * 0xcb1ab31fu;
  h = (h ^ (h >> 15)) * 0x2c1b3c6du;
  return float(h ^ (h >> 13)) / 4294967296.0;
}

// Each body's own colour of wood.
vec3 wood_tone(int body) {
  float shade = hash(vec3(body, 1, 0));
  return mix(vec3(0.78, 0.52, 0.26), vec3(0.58, 0.31, 0.12), shade * shade);
}

// From a loose block to one that carries 30 times its weight. The panel's legend has the same stops.
vec3 load_colour(float load) {
  float level = clamp(log(1 + load) / log(31.0), 0.0, 1.0);
  return level < 0.5 ? mix(vec3(0.02, 0.22, 0.85), vec3(0.80, 0.72, 0.50), level * 2) : mix(vec3(0.80, 0.72, 0.50), vec3(0.75, 0.05, 0.02), level * 2 - 1);
}

// Light in, sRGB out, with highlights rolled off.
vec3 develop(vec3 light) { return pow(1 - exp(-1.5 * light), vec3(1 / 2.2)); }

const vec3 BACKDROP = vec3(0.016, 0.021, 0.030);
