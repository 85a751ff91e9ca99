// Rows of input 0 times the weights in input 1, plus the bias in input 2: every convolution but the
// depthwise one, FULLY_CONNECTED and BATCH_MATMUL. The weights' pixels are [matrix, tap, depth] and
// their channels the outputs, so each slice of the result reads one run of consecutive texels.

// An item sums a tile of at most MOST_ROWS by MOST_SLICES texels in registers.
#define TILE_ROWS OPTION_0
#define TILE_SLICES OPTION_1
#define MOST_ROWS 4
#define MOST_SLICES 2
#define FORM OPTION_2
#define POINTWISE 0
#define WINDOWED 1
#define TRANSPOSED 2
#define HAS_Z OPTION_3
// The depth is not a multiple of 4.
#define RAGGED OPTION_4

#define SOURCE_PIXELS INTS(0).x
#define WEIGHT_PIXELS INTS(0).y
#define DEPTH INTS(0).z
// A launch is several products of one size, called matrices: batches, groups, parts of the depth, or
// the phases of a transposed convolution, whose outputs each use the same taps.
#define ROWS INTS(1).x
#define SLICES INTS(1).y
#define ROW_TILES INTS(1).z
#define SLICE_TILES INTS(1).w
// From one matrix to the next.
#define SOURCE_STEP INTS(2).x
#define WEIGHT_STEP INTS(2).y
#define PIXEL_STEP INTS(2).z
#define SLICE_STEP INTS(2).w
// Each is (x, y, z). A position also has its batch.
#define SOURCE_SIZE INTS(3)
#define OUT_SIZE INTS(4)
#define PHASES INTS(5)
#define PHASE_SIZE INTS(6)
#define TAPS INTS(7)
#define STRIDE INTS(8)
#define DILATION INTS(9)
#define PADDING INTS(10)

#define NOWHERE (-1)
#define MISSES 0x7fffffff

INLINE int4 PositionOf(CONTEXT, int index, int4 size) {
  int line = index / size.x;
  int plane = line / size.y;
  int batch = HAS_Z != 0 ? plane / size.z : plane;
  return I4(index - line * size.x, line - plane * size.y, HAS_Z != 0 ? plane - batch * size.z : 0, batch);
}

INLINE int PixelAt(CONTEXT, int4 at, int4 size) {
  if (at.x < 0 || at.x >= size.x || at.y < 0 || at.y >= size.y) return NOWHERE;
  if (HAS_Z != 0 && (at.z < 0 || at.z >= size.z)) return NOWHERE;
  return ((HAS_Z != 0 ? at.w * size.z + at.z : at.w) * size.y + at.y) * size.x + at.x;
}

// How far from a window's origin a tap reads along an axis, unless it MISSES this phase.
INLINE int Reach(CONTEXT, int axis, int tap, int4 phase) {
  int reach = tap * IntLane(DILATION, axis) - IntLane(PADDING, axis);
  if (FORM != TRANSPOSED) return reach;
  int ahead = IntLane(phase, axis) - reach;
  int span = max(ahead, -ahead);
  int steps = span / IntLane(STRIDE, axis);
  return steps * IntLane(STRIDE, axis) != span ? MISSES : ahead < 0 ? -steps : steps;
}

// (row tile, matrix and slice tile). A tile's rows are ROW_TILES apart, so that neighbouring items
// read and write neighbouring texels. Past an edge it repeats the last row or slice, and stores nothing.
KERNEL(item) {
  int matrix = item.y / SLICE_TILES;
  int first_slice = (item.y - matrix * SLICE_TILES) * TILE_SLICES;
  int depth = min(DEPTH, WEIGHT_PIXELS - matrix * WEIGHT_STEP);
  int4 phase = FORM == TRANSPOSED ? PositionOf(PASS, matrix, PHASES) : I4(0, 0, 0, 0);

  int pixels[MOST_ROWS];
  int4 origins[MOST_ROWS];
  UNROLL for (int r = 0; r < TILE_ROWS; ++r) {
    pixels[r] = min(item.x + r * ROW_TILES, ROWS - 1);
    if (FORM != POINTWISE) origins[r] = PositionOf(PASS, pixels[r], PHASE_SIZE);
    if (FORM == WINDOWED) origins[r] *= STRIDE;
  }
  int columns[MOST_SLICES];
  UNROLL for (int s = 0; s < TILE_SLICES; ++s) {
    columns[s] = min(first_slice + s, SLICES - 1) * WEIGHT_PIXELS + matrix * WEIGHT_STEP;
  }
  float4 sums[MOST_ROWS * MOST_SLICES];
  UNROLL for (int i = 0; i < TILE_ROWS * TILE_SLICES; ++i) sums[i] = ZERO;

  int4 taps = FORM == POINTWISE ? I4(1, 1, 1, 1) : TAPS;
  int4 reach = I4(0, 0, 0, 0);
  for (int z = 0; z < (HAS_Z != 0 ? taps.z : 1); ++z) {
    if (HAS_Z != 0) reach.z = Reach(PASS, 2, z, phase);
    if (FORM == TRANSPOSED && reach.z == MISSES) continue;
    for (int y = 0; y < taps.y; ++y) {
      reach.y = Reach(PASS, 1, y, phase);
      if (FORM == TRANSPOSED && reach.y == MISSES) continue;
      for (int x = 0; x < taps.x; ++x) {
        reach.x = Reach(PASS, 0, x, phase);
        if (FORM == TRANSPOSED && reach.x == MISSES) continue;
        UNROLL for (int r = 0; r < TILE_ROWS; ++r) {
          if (FORM != POINTWISE) pixels[r] = PixelAt(PASS, origins[r] + reach, SOURCE_SIZE);
        }

        int tap_start = ((z * taps.y + y) * taps.x + x) * DEPTH;
        int slice_start = matrix * SOURCE_STEP;
        for (int k = 0; k < depth; k += 4) {
          float4 values[MOST_ROWS];
          UNROLL for (int r = 0; r < TILE_ROWS; ++r) {
            float4 texel = READ(0, slice_start + (FORM == POINTWISE ? pixels[r] : max(pixels[r], 0)));
            values[r] = FORM == POINTWISE || pixels[r] != NOWHERE ? texel : ZERO;
          }
          slice_start += SOURCE_PIXELS;
          UNROLL for (int lane = 0; lane < 4; ++lane) {
            if (RAGGED == 0 || k + lane < depth) {
              UNROLL for (int s = 0; s < TILE_SLICES; ++s) {
                float4 weights = READ(1, columns[s] + tap_start + k + lane);
                UNROLL for (int r = 0; r < TILE_ROWS; ++r) {
                  sums[s * TILE_ROWS + r] = MAD(SPLAT(Lane(values[r], lane)), weights, sums[s * TILE_ROWS + r]);
                }
              }
            }
          }
        }
      }
    }
  }

  // The sums file past the first place, since a computed index would put them all in memory.
  for (int i = 0; i < TILE_ROWS * TILE_SLICES; ++i) {
    int row = item.x + i % TILE_ROWS * ROW_TILES;
    int slice = first_slice + i / TILE_ROWS;
    int pixel = FORM == TRANSPOSED ? PixelAt(PASS, PositionOf(PASS, row, PHASE_SIZE) * STRIDE + phase, OUT_SIZE)
                                   : row + matrix * PIXEL_STEP;
    if (row < ROWS && slice < SLICES && pixel != NOWHERE) {
      slice += matrix * SLICE_STEP;
      Store(PASS, pixel, slice, sums[0] + READ(2, slice));
    }
    UNROLL for (int j = 1; j < TILE_ROWS * TILE_SLICES; ++j) sums[j - 1] = sums[j];
  }
}
