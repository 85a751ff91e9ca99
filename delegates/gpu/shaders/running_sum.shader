// The running sums of lines of texels, each in one or more parts. In each slice input 0 is
// [outer, LENGTH, INNER], and input 1, the totals of the parts, is [outer, PARTS, INNER].

#define LENGTH INTS(0).x
#define INNER INTS(0).y
#define PARTS INTS(0).z
#define PART_LENGTH INTS(0).w
#define EXCLUSIVE (INTS(1).x != 0)
#define REVERSE (INTS(1).y != 0)

// (pixel of the totals, slice)
KERNEL(item) {
  int inner = item.x % INNER;
  int part = item.x / INNER % PARTS;
  int outer = item.x / INNER / PARTS;
  int first_total = (item.y * (OUT_PIXELS / INNER / LENGTH) + outer) * PARTS;
  float4 sum = ZERO;
  for (int other = REVERSE ? part + 1 : 0; other < (REVERSE ? PARTS : part); ++other) {
    sum += READ(1, (first_total + other) * INNER + inner);
  }

  int begin = part * PART_LENGTH;
  int count = min(PART_LENGTH, LENGTH - begin);
  for (int i = 0; i < count; ++i) {
    int pixel = (outer * LENGTH + begin + (REVERSE ? count - 1 - i : i)) * INNER + inner;
    float4 before = sum;
    sum += READ(0, item.y * OUT_PIXELS + pixel);
    Store(PASS, pixel, item.y, EXCLUSIVE ? before : sum);
  }
}
