// Combines each window of an image. Zeros may lie around the image, which count as its elements,
// unlike the padding beyond them. Texel n of input 1 turns a sum of n elements into their mean.

#define KIND OPTION_0
#define LARGEST 0
#define MEAN 1
#define ROOT_MEAN_SQUARE 2

#define SOURCE_PIXELS INTS(0).x
// Each is the output's length, the taps, the stride and the padding before the zeros.
#define WINDOW_Y INTS(1)
#define WINDOW_X INTS(3)
// Each is the source's length, the zeros before it, and its length with all the zeros.
#define SOURCE_Y INTS(2)
#define SOURCE_X INTS(4)

// Where a window begins and ends on the source, and how many elements it has with the zeros.
INLINE int4 Covered(int4 window, int4 source, int position) {
  int first = position * window.z - window.w;
  int begin = max(first, 0);
  int end = first + min(window.y, source.z - first);
  return I4(clamp(begin - source.y, 0, source.x), clamp(end - source.y, 0, source.x), end - begin, 0);
}

// (pixel, slice)
KERNEL(item) {
  int line = item.x / WINDOW_X.x;
  int4 rows = Covered(WINDOW_Y, SOURCE_Y, line % WINDOW_Y.x);
  int4 columns = Covered(WINDOW_X, SOURCE_X, item.x % WINDOW_X.x);
  int image = item.y * SOURCE_PIXELS + line / WINDOW_Y.x * SOURCE_Y.x * SOURCE_X.x;
  int count = rows.z * columns.z;
  bool has_zeros = (rows.y - rows.x) * (columns.y - columns.x) < count;

  float4 total = ZERO;
  if (KIND == LARGEST && !has_zeros) {
    total = count == 0 ? SPLAT(-INFINITY) : StartOfLargest(READ(0, image + rows.x * SOURCE_X.x + columns.x));
  }
  for (int y = rows.x; y < rows.y; ++y) {
    for (int x = columns.x; x < columns.y; ++x) {
      float4 value = READ(0, image + y * SOURCE_X.x + x);
      total = KIND == LARGEST ? Larger(total, value) : total + (KIND == MEAN ? value : value * value);
    }
  }
  if (KIND != LARGEST) total *= READ(1, count).x;
  Store(PASS, item.x, item.y, KIND == ROOT_MEAN_SQUARE ? sqrt(total) : total);
}
