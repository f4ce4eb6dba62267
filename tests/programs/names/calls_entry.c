// Calls into library_with_holes.S.

void library_entry(void);

int main(void) {
  for (int i = 0; i < 7; ++i) library_entry();
}
