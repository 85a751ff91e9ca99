// Resamples an image. Input 1 has a texel for each row of the output and then for each column: the
// two of the source's that it lies between, and how far from the first.

#define BLENDS OPTION_0

#define SOURCE_ROWS INTS(0).x  // Of the whole batch.
#define SOURCE_HEIGHT INTS(0).y
#define SOURCE_WIDTH INTS(0).z
#define HEIGHT INTS(1).x
#define WIDTH INTS(1).y
#define SCALE FLOATS(2).x

INLINE float4 Interpolate(float4 a, float4 b, float fraction) {
  PRECISE float4 between = a + (b - a) * fraction;
  return between;
}

INLINE float4 AlongRow(CONTEXT, int row, float4 columns) {
  PRECISE float4 left = READ(0, row * SOURCE_WIDTH + TO_INT(columns.x)) * SCALE;
  PRECISE float4 right = READ(0, row * SOURCE_WIDTH + TO_INT(columns.y)) * SCALE;
  return Interpolate(left, right, columns.z);
}

// (pixel, slice)
KERNEL(item) {
  int line = item.x / WIDTH;
  float4 rows = READ(1, line % HEIGHT);
  float4 columns = READ(1, HEIGHT + item.x % WIDTH);
  int top = item.y * SOURCE_ROWS + line / HEIGHT * SOURCE_HEIGHT;
  float4 value;
  if (BLENDS != 0) {
    value = Interpolate(AlongRow(PASS, top + TO_INT(rows.x), columns),
                        AlongRow(PASS, top + TO_INT(rows.y), columns), rows.z);
  } else {
    value = READ(0, (top + TO_INT(rows.x)) * SOURCE_WIDTH + TO_INT(columns.x));
  }
  Store(PASS, item.x, item.y, value);
}
