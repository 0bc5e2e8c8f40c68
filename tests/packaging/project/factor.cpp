int multiple_of(int number) { return 7 * number; }
