struct Body { float3 position, speed; };
__global__ void k(Body* bodies) {
  Body a = bodies[0], b = bodies[1];
  a.position = b.position;
  bodies[0] = a;
  a.position = b.speed;
  bodies[1] = a;
}
