// Input 1 where input 0 is true, and input 2 elsewhere. All have the output's shape.

// (pixel, slice)
KERNEL(item) {
  int texel = item.y * OUT_PIXELS + item.x;
  Store(PASS, item.x, item.y, SELECT(EQUAL(READ(0, texel), ZERO), READ(2, texel), READ(1, texel)));
}
