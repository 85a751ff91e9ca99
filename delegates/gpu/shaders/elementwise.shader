// The start of a chain of fused operations that has no other kernel to join.

// (pixel, slice)
KERNEL(item) { Store(PASS, item.x, item.y, READ(0, item.y * OUT_PIXELS + item.x)); }
