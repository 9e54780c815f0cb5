struct Pair { int x, y; };
__device__ void reverse(Pair& to, Pair from) { to.x = from.y, to.y = from.x; }
__global__ void k(Pair* pairs) {
  Pair a = pairs[0], b = pairs[1];
  reverse(a, a);
  reverse(a, b);
  pairs[0] = a;
}
