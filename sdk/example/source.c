/* The host must see every file that a module depends on, and OpenCL's compiler would open them
 * itself. So each #include is replaced here with the file's text, and #line keeps the messages
 * right. Conditions are left to the compiler: an include that fails becomes an #error, which counts
 * only if it is reached. */
#include "backend.h"

/* A string that a sink can append to. */
typedef struct Text {
  char* data; /* Ends with a zero, once anything has been written. */
  size_t size;
  size_t capacity;
  bool failed;
} Text;

/* A file that is being expanded, and the chain of those that include it. */
typedef struct File {
  const char* path;
  const struct File* parent;
} File;

static void append_bytes(void* context, const void* data, uint64_t size) {
  Text* text = context;
  if (text->size + size >= text->capacity) {
    const size_t capacity = 2 * (text->size + size) + 1;
    char* grown = realloc(text->data, capacity);
    if (grown == NULL) {
      text->failed = true;
      return;
    }
    text->data = grown;
    text->capacity = capacity;
  }
  if (size != 0) memcpy(text->data + text->size, data, size);
  text->size += size;
  text->data[text->size] = '\0';
}

static void append(Text* text, const char* more) { append_bytes(text, more, strlen(more)); }

static void append_quoted(Text* text, const char* content) {
  append(text, "\"");
  for (const char* c = content; *c != '\0'; ++c) {
    if (*c == '"' || *c == '\\') append(text, "\\");
    append_bytes(text, *c == '\n' ? " " : c, 1);
  }
  append(text, "\"");
}

static void append_line_mark(Text* text, const File* file, size_t line) {
  char start[32];
  snprintf(start, sizeof start, "#line %zu ", line);
  append(text, start);
  append_quoted(text, file->path);
  append(text, "\n");
}

static const char* skip_blanks(const char* c) { return c + strspn(c, " \t\f\v\r\n"); }

/* Gives what follows `word`, or null if the text starts otherwise. */
static const char* after_word(const char* c, const char* word) {
  const size_t size = strlen(word);
  if (strncmp(c, word, size) != 0 || isalnum((unsigned char)c[size]) || c[size] == '_') return NULL;
  return skip_blanks(c + size);
}

/* Gives the end of the line that starts at `c`, which goes on past a backslash or inside a comment.
 * It turns the comments into spaces, and adds the newlines that it passes to `lines`. */
static char* scan_line(char* c, const char* end, size_t* lines) {
  enum { CODE, QUOTED, LINE_COMMENT, BLOCK_COMMENT } state = CODE;
  char first = 0; /* Of the code. */
  char quote = 0;
  for (; c < end && (*c != '\n' || state == BLOCK_COMMENT); ++c) {
    const size_t splice = *c != '\\' ? 0 : c[1] == '\n' ? 2 : c[1] == '\r' && c[2] == '\n' ? 3 : 0;
    if (splice != 0) {
      c += splice - 1;
      ++*lines;
    } else if (state == QUOTED) {
      if (*c == quote) state = CODE;
      if (*c == '\\' && c + 1 < end) ++c;
    } else if (state == CODE && (*c == '"' || *c == '\'')) {
      state = QUOTED;
      quote = *c;
    } else if (state == CODE && *c == '/' && (c[1] == '/' || c[1] == '*')) {
      state = c[1] == '/' ? LINE_COMMENT : BLOCK_COMMENT;
      *c++ = ' ';
      *c = ' ';
    } else if (state == BLOCK_COMMENT && *c == '*' && c[1] == '/') {
      state = CODE;
      *c++ = ' ';
      *c = ' ';
    } else if (state != CODE) {
      *lines += *c == '\n';
      /* A newline keeps the messages right, but would end a directive. */
      if (*c != '\n' || first == '#') *c = ' ';
    } else if (first == 0 && !isspace((unsigned char)*c)) {
      first = *c;
    }
  }
  return c;
}

static void expand_file(Text* out, const heddle_includer* includer, const File* file, Text* source);

static void expand_include(Text* out, const heddle_includer* includer, const File* from,
                           const char* spelt) {
  const bool quoted = *spelt == '"';
  const char* end = quoted || *spelt == '<' ? strchr(spelt + 1, quoted ? '"' : '>') : NULL;
  if (end == NULL || includer->read == NULL) {
    append(out, end == NULL ? "#error the name of an included file must be written out\n"
                            : "#error the host cannot read included files\n");
    return;
  }
  const heddle_string name = {spelt + 1, (uint64_t)(end - spelt - 1)};
  Text path = {0}, content = {0}, reason = {0};
  append(&path, "");
  append(&content, "");
  append(&reason, "cannot include ");
  append_bytes(&reason, name.data, name.size);
  append(&reason, ": ");
  const heddle_status status = includer->read(
      includer->context, name, string_of(from->path),
      quoted ? HEDDLE_INCLUDE_QUOTED : HEDDLE_INCLUDE_ANGLED, &(heddle_sink){&path, append_bytes},
      &(heddle_sink){&content, append_bytes}, &(heddle_sink){&reason, append_bytes});
  if (path.failed || content.failed || reason.failed || status == HEDDLE_STATUS_OUT_OF_MEMORY) {
    out->failed = true;
  } else if (status != HEDDLE_STATUS_OK) {
    append(out, "#error ");
    append_quoted(out, reason.data);
    append(out, "\n");
  } else {
    /* Inside itself a file is left out, as its guard would have it. */
    const File* outer = from;
    while (outer != NULL && strcmp(outer->path, path.data) != 0) outer = outer->parent;
    if (outer == NULL) expand_file(out, includer, &(File){path.data, from}, &content);
  }
  free(path.data);
  free(content.data);
  free(reason.data);
}

/* The compiler sees one file, so "#pragma once" becomes a guard that is named after the path. */
static void append_guard(Text* out, const File* file) {
  for (int line = 0; line < 2; ++line) {
    append(out, line == 0 ? "#ifndef ONCE_" : "#define ONCE_");
    for (const char* c = file->path; *c != '\0'; ++c) {
      char digits[3];
      snprintf(digits, sizeof digits, "%02x", (unsigned char)*c);
      append(out, digits);
    }
    append(out, "\n");
  }
}

static void expand_file(Text* out, const heddle_includer* includer, const File* file,
                        Text* source) {
  const char* end = source->data + source->size;
  char* start = source->data + (strncmp(source->data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
  bool guarded = false;
  bool in_step = false; /* Whether the compiler's count of lines is sure to be right. */
  for (size_t line = 1; start < end && !out->failed;) {
    if (!in_step) append_line_mark(out, file, line);
    size_t lines = 1;
    char* stop = scan_line(start, end, &lines);
    *stop = '\0';
    const char* first = skip_blanks(start);
    const char* directive = *first == '#' ? skip_blanks(first + 1) : "";
    const char* included = after_word(directive, "include");
    const char* pragma = after_word(directive, "pragma");
    if (included != NULL) {
      expand_include(out, includer, file, included);
    } else if (pragma != NULL && after_word(pragma, "once") != NULL && !guarded) {
      append_guard(out, file);
      guarded = true;
    } else {
      append_bytes(out, start, (uint64_t)(stop - start));
      append(out, "\n");
    }
    /* After any directive, since a mark in a branch that is not taken has no effect. */
    in_step = *first != '#' && lines == 1;
    line += lines;
    start = stop + 1;
  }
  if (guarded) append(out, "#endif\n");
}

heddle_status expand_source(const heddle_translate_request* request, char** text, size_t* size,
                            const heddle_sink* error) {
  Text out = {0}, name = {0}, source = {0};
  append(&out, "#line 1 \"defines\"\n");
  for (uint64_t i = 0; i < request->defines.count; ++i) {
    const heddle_pair define = request->defines.data[i];
    append(&out, "#define ");
    append_bytes(&out, define.key.data, define.key.size);
    append(&out, " ");
    append_bytes(&out, define.value.data, define.value.size);
    append(&out, "\n");
  }
  append_bytes(&name, request->source_name.data, request->source_name.size);
  append_bytes(&source, request->source.data, request->source.size);
  out.failed |= name.failed || source.failed;
  if (!out.failed) expand_file(&out, &request->includer, &(File){name.data, NULL}, &source);
  free(name.data);
  free(source.data);
  if (out.failed) {
    free(out.data);
    return fail_for_memory(error);
  }
  *text = out.data;
  *size = out.size;
  return HEDDLE_STATUS_OK;
}
