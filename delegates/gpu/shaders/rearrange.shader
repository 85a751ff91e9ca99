// Copies elements from evenly spaced places: a reshape, transpose, slice, tile or broadcast.

// If set, the walk counts pixels and not elements, and a slice comes whole from one of the source's.
#define WHOLE_SLICES OPTION_0
#define AXES OPTION_1

#define SOURCE_PIXELS INTS(0).x
#define SOURCE_CHANNELS INTS(0).y
#define START INTS(0).z
#define FIRST_SLICE INTS(0).w
// The innermost axis comes first.
#define LENGTH(axis) INTS(1 + (axis)).x
#define STRIDE(axis) INTS(1 + (axis)).y

INLINE int Walk(CONTEXT, int position) {
  int offset = START;
  UNROLL for (int axis = 0; axis < AXES - 1; ++axis) {
    offset += position % LENGTH(axis) * STRIDE(axis);
    position /= LENGTH(axis);
  }
  return offset + position * STRIDE(AXES - 1);
}

// (pixel, slice)
KERNEL(item) {
  float4 value = ZERO;
  if (WHOLE_SLICES != 0) {
    value = READ(0, (FIRST_SLICE + item.y) * SOURCE_PIXELS + Walk(PASS, item.x));
  } else {
    UNROLL for (int lane = 0; lane < 4; ++lane) {
      int offset = Walk(PASS, item.x * OUT_CHANNELS + min(4 * item.y + lane, OUT_CHANNELS - 1));
      value = WithLane(value, lane, ELEMENT(0, SOURCE_PIXELS, offset / SOURCE_CHANNELS, offset % SOURCE_CHANNELS));
    }
  }
  Store(PASS, item.x, item.y, value);
}
