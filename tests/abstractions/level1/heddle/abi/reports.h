/* What a running kernel tells the host: the faults that were found in it, and what it printed. */
#ifndef HEDDLE_ABI_REPORTS_H
#define HEDDLE_ABI_REPORTS_H

#include <heddle/abi/base.h>

/* A host treats a kind that it does not know as HEDDLE_REPORT_OTHER. */
typedef uint32_t heddle_report_kind;
enum {
  HEDDLE_REPORT_OTHER = 0,
  HEDDLE_REPORT_OUT_OF_BOUNDS = 1,
  HEDDLE_REPORT_RACE = 2,
  HEDDLE_REPORT_UNINITIALISED = 3,
  HEDDLE_REPORT_BARRIER = 4,
  HEDDLE_REPORT_DIVISION_BY_ZERO = 5,
  HEDDLE_REPORT_NAN = 6,
  HEDDLE_REPORT_ASSERTION = 7
};

/* One invocation at one line. */
typedef struct heddle_report_site {
  uint32_t struct_size;
  uint32_t line;        /* From 1, or 0 if it is not known. */
  heddle_string file;   /* As the translate request or the includer named it. May be empty. */
  heddle_string text;   /* Of the line, without the space around it. May be empty. */
  heddle_string action; /* What the invocation did there, as in "writes tile[3][5]". */
  uint32_t group[3];    /* The workgroup's place in the whole grid. */
  uint32_t local[3];    /* The invocation's place in its workgroup. */
} heddle_report_site;

/* A bit of heddle_report.flags. */
enum { HEDDLE_REPORT_HAS_INDEX = 1 << 0 };

/* All the repeats of one fault, described by one of them. */
typedef struct heddle_report {
  uint32_t struct_size;
  heddle_report_kind kind;
  /* One line that names the kind and no place, as in "out of bounds: index 8 of x, whose length is
   * 8". */
  heddle_string summary;
  heddle_string variable; /* May be empty. */
  uint64_t count;         /* Above 0. */
  /* With HEDDLE_REPORT_HAS_INDEX, the element concerned and the length of its array. */
  int64_t index;
  uint64_t length;
  const heddle_report_site* const* sites; /* The first is where to look. A race has two. */
  uint32_t site_count;
  uint32_t flags; /* A host ignores those that it does not know. */
} heddle_report;

/* Receives what one dispatch has to say. The plugin may call it on any thread, one call at a time,
 * until it calls the batch's completion callback. The calls do not block. A dispatch that has made
 * a report fails with HEDDLE_STATUS_KERNEL_FAILED, unless it fails for another reason. */
typedef struct heddle_reporter {
  void* context;
  void (*report)(void* context, const heddle_report* report);
  /* Whole lines, each with its newline, in the order of the invocations that printed them. The
   * bytes are the kernel's, and need not be UTF-8. */
  void (*print)(void* context, heddle_string text);
} heddle_reporter;

#endif
