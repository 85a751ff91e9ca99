// y = x / (bias + alpha * sum of x squared within the radius)^beta along the channels.

#define RADIUS INTS(0).x
#define BIAS FLOATS(1).x
#define ALPHA FLOATS(1).y
#define BETA FLOATS(1).z

// (pixel, slice)
KERNEL(item) {
  float4 sums = ZERO;
  int end = min((4 * item.y + 3 + RADIUS) / 4 + 1, OUT_SLICES);
  for (int slice = max(4 * item.y - RADIUS, 0) / 4; slice < end; ++slice) {
    float4 x = READ(0, slice * OUT_PIXELS + item.x);
    UNROLL for (int lane = 0; lane < 4; ++lane) {
      float4 apart = fabs(TO_FLOAT4(LaneNumbers(item.y) - (4 * slice + lane)));
      sums += SELECT(LESS_EQUAL(apart, SPLAT(TO_FLOAT(RADIUS))), SPLAT(Lane(x * x, lane)), ZERO);
    }
  }
  Store(PASS, item.x, item.y, READ(0, item.y * OUT_PIXELS + item.x) * Pow(BIAS + ALPHA * sums, SPLAT(-BETA)));
}
