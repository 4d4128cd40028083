/* A shared library, so that the program which links it cannot be static. */
int seven(void) { return 7; }
