in vec2 place;

void main() {
  if (length(place) > 1) discard;
}
