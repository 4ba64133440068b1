/* A plugin is a shared library that exports one function, heddle_plugin_entry. This header brings
 * in the whole core ABI; start reading at base.h.
 *
 * A loaded plugin is never unmapped. Its static destructors must not touch a driver, since the
 * process may exit with work in flight. After `fork`, the child's host neither uses nor destroys
 * what the parent made. */
#ifndef HEDDLE_ABI_PLUGIN_H
#define HEDDLE_ABI_PLUGIN_H

#include <heddle/abi/base.h>
#include <heddle/abi/buffer.h>
#include <heddle/abi/compiler.h>
#include <heddle/abi/device.h>
#include <heddle/abi/instance.h>
#include <heddle/abi/kernel.h>
#include <heddle/abi/queue.h>

/* The highest level that these headers describe. Levels start at 1. */
#define HEDDLE_ABI_LEVEL 1

/* The symbol that a host looks up. */
#define HEDDLE_PLUGIN_ENTRY_NAME "heddle_plugin_entry"

/* Constant, with all that it points to, for the life of the process. No level-1 call is null. */
typedef struct heddle_plugin {
  uint32_t struct_size;
  uint32_t abi_level; /* The level that this table follows, which is at most the host's. */
  /* What selectors and settings call the backend: lower-case letters, digits, '-' and '_'. It is
   * neither "gpu" nor "auto". */
  heddle_string name;
  heddle_string version; /* For people. */
  /* The settings that the backend takes, so that the host can point at a misspelt one. The host
   * keeps "enabled" and "check" for itself. */
  heddle_strings option_names;
  const heddle_instance_calls* instance;
  const heddle_device_calls* device;
  const heddle_buffer_calls* buffer;
  const heddle_compiler_calls* compiler;
  const heddle_kernel_calls* kernel;
  const heddle_queue_calls* queue;

  /* Gives the constant table of an extension at that revision or a later one, or null if the device
   * lacks it. Each extension has a header under extensions/.
   * Thread: any. */
  const void* (*get_extension)(heddle_device* device, heddle_string name, uint32_t revision);
} heddle_plugin;

/* Gives the table for the highest level that both sides know, or null if they share none. It has no
 * side effects.
 * Thread: any. */
typedef const heddle_plugin* heddle_plugin_entry_function(uint32_t host_abi_level);

/* Write this before the entry function's definition. */
#ifdef __cplusplus
#define HEDDLE_PLUGIN_EXPORT extern "C" __attribute__((visibility("default")))
#else
#define HEDDLE_PLUGIN_EXPORT __attribute__((visibility("default")))
#endif

/* Each plugin defines this. */
HEDDLE_PLUGIN_EXPORT heddle_plugin_entry_function heddle_plugin_entry;

#endif
