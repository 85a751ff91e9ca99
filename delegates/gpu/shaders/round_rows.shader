// Replaces each number with the one that its int8 would stand for, by the rule of
// reference::RowEncoding. Input 1 has the range of each row.

#define ASYMMETRIC INTS(0).x
#define ROW_PIXELS INTS(0).y

// Halves go away from zero, and a NaN becomes the least value.
INLINE float4 RoundToByte(float4 steps) {
  float4 bounded = Larger(SPLAT(-128.0f), Smaller(steps, SPLAT(127.0f)));
  float4 size = floor(fabs(bounded) + 0.49999997f);
  return SELECT(LESS(bounded, ZERO), -size, size);
}

// (pixel, slice)
KERNEL(item) {
  float4 range = READ(1, item.x / ROW_PIXELS);
  float span = ASYMMETRIC != 0 ? range.y - range.x : max(-range.x, range.y);
  if (span == 0.0f) span = 1.0f;
  PRECISE float scale = span / (ASYMMETRIC != 0 ? 255.0f : 127.0f);
  PRECISE float inverse_scale = ASYMMETRIC != 0 ? 1.0f / scale : 127.0f / span;
  PRECISE float4 zero = ASYMMETRIC != 0 ? RoundToByte(SPLAT(-128.0f - range.x / span * 255.0f)) : ZERO;
  PRECISE float4 steps = zero + READ(0, item.y * OUT_PIXELS + item.x) * inverse_scale;
  Store(PASS, item.x, item.y, (RoundToByte(steps) - zero) * scale);
}
