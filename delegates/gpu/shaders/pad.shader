// Surrounds input 0 with its mirror images, or with the one number of input 1.

// If set, each slice comes whole from one of the source's, or from none.
#define WHOLE_SLICES OPTION_0

#define SOURCE_PIXELS INTS(0).x
#define PIXEL_AXES INTS(0).y
#define MIRRORS (INTS(0).z != 0)
#define SKIPPED INTS(0).w  // 1 if a mirror image leaves out the edge.
// Each is the source's length, the margin before it and the output's length. The innermost is first.
#define CHANNEL_AXIS INTS(1)
#define PIXEL_AXIS(axis) INTS(2 + (axis))

// The source's position for one of the output's. It is negative where the filler belongs.
INLINE int Origin(CONTEXT, int4 axis, int position) {
  int own = position - axis.y;
  if (!MIRRORS) return own < axis.x ? own : -1;
  return own < 0 ? SKIPPED - 1 - own : own < axis.x ? own : 2 * axis.x - 1 - SKIPPED - own;
}

INLINE int OriginOfPixel(CONTEXT, int pixel) {
  int origin = 0;
  int stride = 1;
  for (int i = 0; i < PIXEL_AXES; ++i) {
    int4 axis = PIXEL_AXIS(i);
    int position = Origin(PASS, axis, pixel % axis.z);
    if (position < 0) return -1;
    origin += position * stride;
    stride *= axis.x;
    pixel /= axis.z;
  }
  return origin + pixel * stride;
}

// (pixel, slice)
KERNEL(item) {
  float filler = READ(1, 0).x;
  float4 value = SPLAT(filler);
  int pixel = OriginOfPixel(PASS, item.x);
  UNROLL for (int lane = 0; lane < (WHOLE_SLICES != 0 ? 1 : 4); ++lane) {
    int channel = Origin(PASS, CHANNEL_AXIS, 4 * item.y + lane);
    if (pixel >= 0 && channel >= 0) {
      float4 texel = READ(0, (channel >> 2) * SOURCE_PIXELS + pixel);
      value = WHOLE_SLICES != 0 ? WithinChannels(texel, channel >> 2, CHANNEL_AXIS.x, filler)
                                : WithLane(value, lane, Lane(texel, channel & 3));
    }
  }
  Store(PASS, item.x, item.y, value);
}
