// A library whose functions call each other through its own PLT.

__attribute__((noipa)) int library_leaf(int value) { return value + 1; }

__attribute__((noipa)) int library_entry(int value) { return 2 * library_leaf(value); }

__attribute__((noipa)) int library_tail(int value) { return value + 3; }

__attribute__((noipa)) int library_address_taken(int value) { return value + 4; }
