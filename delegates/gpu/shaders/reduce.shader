// Folds lines of texels, each in one or more parts. In each slice the source is
// [outer, LENGTH, INNER] and the output is [outer, PARTS, INNER].

// If set, a line is the slices of a pixel, and their lanes are folded too.
#define ALONG_CHANNELS OPTION_0
// What each element contributes. Input 1 has the peak of each line, for the last two.
#define TERM OPTION_1
#define ITSELF 0
#define SQUARE 1
#define EXPONENTIAL 2
#define POSITION_OF_PEAK 3

#define LENGTH INTS(0).x
#define INNER INTS(0).y
#define PARTS INTS(0).z
#define PART_LENGTH INTS(0).w
#define SOURCE_CHANNELS INTS(1).x
#define FOLD INTS(1).y
#define SUM 0
#define PRODUCT 1
#define LARGEST 2
#define SMALLEST 3
#define FACTOR FLOATS(2).x

// A total that may be folded into its line any number of times, and changes nothing.
INLINE float4 Start(int fold, float4 first) {
  if (fold == SUM) return ZERO;
  if (fold == PRODUCT) return ONE;
  return fold == LARGEST ? StartOfLargest(first) : StartOfSmallest(first);
}

INLINE float4 Fold(int fold, float4 total, float4 x) {
  if (fold == SUM) return total + x;
  if (fold == PRODUCT) return total * x;
  return fold == LARGEST ? Larger(total, x) : Smaller(total, x);
}

INLINE float4 Term(CONTEXT, float4 x, float4 peak, int i) {
  if (TERM == ITSELF) return x;
  if (TERM == SQUARE) return x * x;
  if (TERM == EXPONENTIAL) return exp(FACTOR * (x - peak));
  float4 position = ALONG_CHANNELS != 0 ? TO_FLOAT4(LaneNumbers(i)) : SPLAT(TO_FLOAT(i));
  float4 found = SELECT(EQUAL(x, peak), position, SPLAT(FLT_MAX));
  // Nothing beats a NaN that comes first.
  return SELECT(EQUAL(position, ZERO), SELECT(IS_NAN(x), ZERO, found), found);
}

// (pixel, slice)
KERNEL(item) {
  int texel = item.y * OUT_PIXELS + item.x;
  int inner = texel % INNER;
  int outer = texel / INNER / PARTS;
  int begin = texel / INNER % PARTS * PART_LENGTH;
  int end = min(begin + PART_LENGTH, LENGTH);

  float4 peak = TERM >= EXPONENTIAL ? READ(1, outer * INNER + inner) : ZERO;
  if (ALONG_CHANNELS != 0) peak = peak.xxxx;
  float4 start = Start(FOLD, Term(PASS, READ(0, (outer * LENGTH + begin) * INNER + inner), peak, begin));
  float4 total = ALONG_CHANNELS != 0 ? start.xxxx : start;
  for (int i = begin; i < end; ++i) {
    float4 term = Term(PASS, READ(0, (outer * LENGTH + i) * INNER + inner), peak, i);
    if (ALONG_CHANNELS != 0) term = WithinChannels(term, i, SOURCE_CHANNELS, start.x);
    total = Fold(FOLD, total, term);
  }
  if (ALONG_CHANNELS != 0) {
    total = Fold(FOLD, total, total.zwxy);
    total = Fold(FOLD, total, total.yxwz);
  }
  Store(PASS, item.x, item.y, total);
}
