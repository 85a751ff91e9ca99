// The softmax of each pixel's channels, or its logarithm, where they are few enough for one item.

#define LOGARITHM OPTION_0

// The exponents are the elements times both. With the sign apart, the peak is always the largest.
#define SIGN FLOATS(0).x
#define FACTOR FLOATS(0).y

INLINE float4 Signed(CONTEXT, int pixel, int slice) { return SIGN * READ(0, slice * OUT_PIXELS + pixel); }

// (pixel, 0)
KERNEL(item) {
  float4 peak = Signed(PASS, item.x, 0).xxxx;
  for (int slice = 0; slice < OUT_SLICES; ++slice) {
    peak = Larger(peak, WithinChannels(Signed(PASS, item.x, slice), slice, OUT_CHANNELS, peak.x));
  }
  peak = Larger(peak, peak.zwxy);
  peak = Larger(peak, peak.yxwz);

  float4 sums = ZERO;
  for (int slice = 0; slice < OUT_SLICES; ++slice) {
    sums += WithinChannels(exp(FACTOR * (Signed(PASS, item.x, slice) - peak)), slice, OUT_CHANNELS, 0.0f);
  }
  float4 sum = SPLAT((sums.x + sums.y) + (sums.z + sums.w));

  for (int slice = 0; slice < OUT_SLICES; ++slice) {
    float4 exponent = FACTOR * (Signed(PASS, item.x, slice) - peak);
    Store(PASS, item.x, slice, LOGARITHM != 0 ? exponent - Log(sum) : exp(exponent) / sum);
  }
}
