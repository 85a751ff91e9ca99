// The least and the greatest of 0 and a part of a row, as two channels. A row is some consecutive
// pixels, so this shader can go on to join the parts.

#define SOURCE_PIXELS INTS(0).x
#define ROW_PIXELS INTS(0).y
#define ROW_TEXELS INTS(0).z
#define PARTS INTS(0).w

// (part, row)
KERNEL(item) {
  float4 low = ZERO;
  float4 high = ZERO;
  for (int i = item.x; i < ROW_TEXELS; i += PARTS) {
    int slice = i / ROW_PIXELS;
    float4 texel = READ(0, slice * (SOURCE_PIXELS - ROW_PIXELS) + item.y * ROW_PIXELS + i);
    low = Smaller(low, texel);
    high = Larger(high, texel);
  }
  float least = min(min(low.x, low.y), min(low.z, low.w));
  float greatest = max(max(high.x, high.y), max(high.z, high.w));
  Store(PASS, item.y * PARTS + item.x, 0, F4(least, greatest, 0.0f, 0.0f));
}
