// A convolution of each channel of input 0 by itself, with weights [tap, output] in input 1 and a bias
// in input 2.

// An item sums this many outputs, one below the other. If they are several, the window is
// SHARED_HEIGHT rows without gaps that move by SHARED_STRIDE, and each row is read once for all.
#define TILE_ROWS OPTION_0
#define MOST_ROWS 4
#define SHARED_STRIDE OPTION_1
#define SHARED_HEIGHT 3
// Each input channel makes several outputs.
#define MULTIPLIES OPTION_2

#define SOURCE_PIXELS INTS(0).x
#define MULTIPLIER INTS(0).y
#define ROW_TILES INTS(0).z
// Each is (x, y).
#define SOURCE_SIZE INTS(1)
#define OUT_SIZE INTS(2)
#define TAPS INTS(3)
#define STRIDE INTS(4)
#define DILATION INTS(5)
#define PADDING INTS(6)

// What the lanes of an output slice multiply. They all come from one slice of the source.
INLINE float4 Sample(CONTEXT, int column_start, int y, int4 lanes) {
  float4 texel = READ(0, column_start + clamp(y, 0, SOURCE_SIZE.y - 1) * SOURCE_SIZE.x);
  if (MULTIPLIES != 0) {
    texel = F4(Lane(texel, lanes.x), Lane(texel, lanes.y), Lane(texel, lanes.z), Lane(texel, lanes.w));
  }
  return y >= 0 && y < SOURCE_SIZE.y ? texel : ZERO;
}

// (batch and row tile and x, slice)
KERNEL(item) {
  int line = item.x / OUT_SIZE.x;
  int out_x = item.x - line * OUT_SIZE.x;
  int batch = line / ROW_TILES;
  int out_y = (line - batch * ROW_TILES) * TILE_ROWS;
  int source_slice = MULTIPLIES != 0 ? item.y / MULTIPLIER : item.y;
  int4 lanes = LaneNumbers(item.y) / MULTIPLIER - 4 * source_slice;
  int image_start = source_slice * SOURCE_PIXELS + batch * SOURCE_SIZE.y * SOURCE_SIZE.x;
  int top = out_y * STRIDE.y - PADDING.y;

  float4 sums[MOST_ROWS];
  UNROLL for (int r = 0; r < TILE_ROWS; ++r) sums[r] = ZERO;
  for (int tap_x = 0; tap_x < TAPS.x; ++tap_x) {
    int x = out_x * STRIDE.x + tap_x * DILATION.x - PADDING.x;
    if (x < 0 || x >= SOURCE_SIZE.x) continue;
    int first_weight = item.y * TAPS.y * TAPS.x + tap_x;
    if (TILE_ROWS == 1) {
      for (int tap = 0; tap < TAPS.y; ++tap) {
        float4 value = Sample(PASS, image_start + x, top + tap * DILATION.y, lanes);
        sums[0] = MAD(value, READ(1, first_weight + tap * TAPS.x), sums[0]);
      }
    } else {
      float4 weights[SHARED_HEIGHT];
      UNROLL for (int tap = 0; tap < SHARED_HEIGHT; ++tap) weights[tap] = READ(1, first_weight + tap * TAPS.x);
      UNROLL for (int y = 0; y < (TILE_ROWS - 1) * SHARED_STRIDE + SHARED_HEIGHT; ++y) {
        float4 value = Sample(PASS, image_start + x, top + y, lanes);
        UNROLL for (int r = 0; r < TILE_ROWS; ++r) {
          int tap = y - r * SHARED_STRIDE;
          if (tap >= 0 && tap < SHARED_HEIGHT) sums[r] = MAD(value, weights[tap], sums[r]);
        }
      }
    }
  }

  // The sums file past the first place, since a computed index would put them all in memory.
  float4 bias = READ(2, item.y);
  for (int y = out_y; y < min(out_y + TILE_ROWS, OUT_SIZE.y); ++y) {
    Store(PASS, (batch * OUT_SIZE.y + y) * OUT_SIZE.x + out_x, item.y, sums[0] + bias);
    UNROLL for (int r = 1; r < TILE_ROWS; ++r) sums[r - 1] = sums[r];
  }
}
