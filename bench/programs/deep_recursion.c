// Goes 5,000 frames down and up again many times, with a little work in each frame.

__attribute__((noipa)) static unsigned descend(int depth, unsigned state) {
  volatile unsigned frame[24];
  for (int step = 0; step < 200; ++step) frame[step % 24] = state = state * 69069 + 1;
  return depth == 1 ? state : descend(depth - 1, state) + frame[0];
}

int main(void) {
  for (unsigned round = 0; round < 1000; ++round) descend(5000, round);
  return 0;
}
