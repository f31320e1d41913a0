layout(location = 3) uniform vec4 colour;

in vec2 across;
out vec4 pixel;

void main() {
  vec2 to_edge = (1 - abs(across)) / fwidth(across);  // in pixels
  float edge = 1 - smoothstep(0.7, 1.7, min(to_edge.x, to_edge.y));
  pixel = vec4(colour.rgb, mix(colour.a, min(0.35 + 2 * colour.a, 1.0), edge));
}
