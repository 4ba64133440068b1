/* Plugins that are each broken in one way, chosen by a macro. */
#include <heddle/abi/plugin.h>

#if defined(NO_ENTRY)
HEDDLE_PLUGIN_EXPORT int heddle_plugin_entrance(void) { return 0; }
#else
extern int heddle_test_absent_symbol(void);

HEDDLE_PLUGIN_EXPORT const heddle_plugin* heddle_plugin_entry(uint32_t host_abi_level) {
  static heddle_plugin table = {.struct_size = sizeof table, .name = {"broken", 6}};
  table.abi_level = host_abi_level;
#if defined(NO_LEVEL)
  return 0;
#elif defined(NEWER_LEVEL)
  ++table.abi_level;
#elif defined(MISSING_SYMBOL) || defined(MISSING_LIBRARY)
  heddle_test_absent_symbol();
#endif
  return &table;
}
#endif
