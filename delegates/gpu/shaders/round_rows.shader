// Replaces each number with the one that its int8 would stand for, by the rule of
// reference::RowEncoding. Input 1 has the range of each row.

#define ASYMMETRIC INTS(0).x
#define ROW_PIXELS INTS(0).y
#define TO_EVEN INTS(0).z

// Halves go away from zero, and a NaN becomes the least value.
INLINE float4 RoundToByte(float4 steps) {
  float4 bounded = Larger(SPLAT(-128.0f), Smaller(steps, SPLAT(127.0f)));
  float4 size = floor(fabs(bounded) + 0.49999997f);
  return SELECT(LESS(bounded, ZERO), -size, size);
}

// The CPU works this out in a double, so what the sum and the quotient round off is put back.
INLINE float AsymmetricScale(float below, float above) {
  PRECISE float span = below + above;
  PRECISE float scale = span / 255.0f;
  PRECISE float lost = min(below, above) - (span - max(below, above)) + (span - 256.0f * scale + scale);
  return scale + lost / 255.0f;
}

// (pixel, slice)
KERNEL(item) {
  float4 range = READ(1, item.x / ROW_PIXELS);
  if (range.x == range.y) range.y = 1.0f;
  float span = ASYMMETRIC != 0 ? range.y - range.x : max(-range.x, range.y);
  PRECISE float scale = ASYMMETRIC == 0 ? span / 127.0f
                        : TO_EVEN != 0  ? span / 255.0f
                                        : AsymmetricScale(-range.x, range.y);
  PRECISE float inverse_scale = ASYMMETRIC != 0 ? 1.0f / scale : 127.0f / span;
  PRECISE float least = TO_EVEN != 0 ? rint(range.x / scale) : range.x / span * 255.0f;
  PRECISE float4 zero = ASYMMETRIC != 0 ? RoundToByte(SPLAT(-128.0f - least)) : ZERO;
  PRECISE float4 from_zero = READ(0, item.y * OUT_PIXELS + item.x) * inverse_scale;
  PRECISE float4 steps = zero + (TO_EVEN != 0 ? rint(from_zero) : from_zero);
  Store(PASS, item.x, item.y, (RoundToByte(steps) - zero) * scale);
}
