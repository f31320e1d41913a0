// Lines between pairs of points: contact normals, and the hand's pull.

layout(std430, binding = 0) readonly buffer Ends { vec4 ends[]; };  // w is 1 for the hand
flat out vec3 colour;

void main() {
  colour = mix(vec3(1, 0.45, 0.25), vec3(1), ends[gl_VertexID].w);
  gl_Position = view_projection * vec4(ends[gl_VertexID].xyz, 1);
}
