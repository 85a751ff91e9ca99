// Joins up to seven inputs along one axis.

#define JOINS OPTION_0
#define PIXELS 0    // Any axis but the last.
#define SLICES 1    // The last, where each input starts at a slice.
#define CHANNELS 2  // The last.

// The output is lines of this many pixels, or channels, and each input has a stretch of each line.
#define LENGTH INTS(0).x
#define LINES INTS(0).y
#define BEGIN(k) INTS(1 + k).x
#define END(k) INTS(1 + k).y

#define TRY_INPUT(k)                                                         \
  if (place < END(k)) {                                                      \
    int own = place - BEGIN(k);                                              \
    if (JOINS == PIXELS) return READ(k, line * (END(k) - BEGIN(k)) + own);   \
    if (JOINS == SLICES) return READ(k, (own >> 2) * LINES + line);          \
    return SPLAT(ELEMENT(k, LINES, line, own));                              \
  }

INLINE float4 Fetch(CONTEXT, int line, int place) {
  TRY_INPUT(0) TRY_INPUT(1) TRY_INPUT(2) TRY_INPUT(3) TRY_INPUT(4) TRY_INPUT(5) TRY_INPUT(6)
  return ZERO;
}

// (pixel, slice)
KERNEL(item) {
  float4 value = ZERO;
  if (JOINS == PIXELS) {
    value = Fetch(PASS, item.y * LINES + item.x / LENGTH, item.x % LENGTH);
  } else if (JOINS == SLICES) {
    value = Fetch(PASS, item.x, 4 * item.y);
  } else {
    for (int lane = 0; lane < 4; ++lane) {
      value = WithLane(value, lane, Fetch(PASS, item.x, 4 * item.y + lane).x);
    }
  }
  Store(PASS, item.x, item.y, value);
}
