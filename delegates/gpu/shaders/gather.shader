// Picks the rows of input 0 that input 1 lists, from each of its slabs.

// If set, rows are counted in pixels. Otherwise each is one element.
#define WHOLE_SLICES OPTION_0

#define SOURCE_PIXELS INTS(0).x
#define SOURCE_ROWS INTS(0).y  // In a slab.
#define ROW_SIZE INTS(0).z
#define PICKS INTS(1).x  // From a slab.
#define SLABS_PER_LIST INTS(1).y

INLINE int Picked(CONTEXT, int slab, int pick) {
  return TO_INT(READ(1, slab / SLABS_PER_LIST * PICKS + pick).x);
}

// (pixel, slice)
KERNEL(item) {
  float4 value = ZERO;
  if (WHOLE_SLICES != 0) {
    int row = item.x / ROW_SIZE;
    int slab = row / PICKS;
    int source_row = slab * SOURCE_ROWS + Picked(PASS, slab, row % PICKS);
    value = READ(0, item.y * SOURCE_PIXELS + source_row * ROW_SIZE + item.x % ROW_SIZE);
  } else {
    UNROLL for (int lane = 0; lane < 4; ++lane) {
      int row = item.x * OUT_CHANNELS + min(4 * item.y + lane, OUT_CHANNELS - 1);
      int channel = Picked(PASS, row / PICKS, row % PICKS);
      value = WithLane(value, lane, ELEMENT(0, SOURCE_PIXELS, row / PICKS, channel));
    }
  }
  Store(PASS, item.x, item.y, value);
}
