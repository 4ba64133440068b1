/* A library that a plugin is linked with, and that the loader will not find. */
__attribute__((visibility("default"))) int heddle_test_absent_symbol(void) { return 0; }
