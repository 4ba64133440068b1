# Fails if code for one instruction set could run on a processor without it: through a symbol that
# the linker may share between objects, or through a constructor that runs at start-up.
foreach(object IN LISTS OBJECTS)
  execute_process(COMMAND ${NM} --defined-only --extern-only --format=posix ${object}
                  OUTPUT_VARIABLE shared COMMAND_ERROR_IS_FATAL ANY)
  if(NOT shared MATCHES "^heddle_find_maths_[a-z0-9]+ T [^\n]*\n$")
    message(FATAL_ERROR "${object} must export one function, and exports:\n${shared}")
  endif()
  file(STRINGS ${object} sections REGEX "^\\.(rela\\.)?(group|init_array|ctors)")
  if(sections)
    message(FATAL_ERROR "${object} has the sections ${sections}")
  endif()
endforeach()
