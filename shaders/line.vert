// Lines between pairs of points: contact normals, the hand's pull, and joints.

layout(std430, binding = 0) readonly buffer Ends { vec4 ends[]; };  // w is 0, 1 and 2 for those
flat out vec3 colour;

void main() {
  float kind = ends[gl_VertexID].w;
  colour = kind > 1.5 ? vec3(1, 0.85, 0.2) : mix(vec3(1, 0.45, 0.25), vec3(1), kind);
  gl_Position = view_projection * vec4(ends[gl_VertexID].xyz, 1);
}
