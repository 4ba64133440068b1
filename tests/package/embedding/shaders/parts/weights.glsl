// The one beside it is not wanted.
#include <scale.glsl>
int weight() { return RADIUS * scale; }
