# What is installed, and where. Every path in it is relative, so that a prefix can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME heddle)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Heddle)
set(includes INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

function(heddle_path_between variable from to)
  cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(RELATIVE_PATH to BASE_DIRECTORY ${from} OUTPUT_VARIABLE ${variable})
  return(PROPAGATE ${variable})
endfunction()

# Installs a program or a library that needs libheddle. Further arguments go to install().
function(heddle_install_user target folder)
  heddle_path_between(libraries ${folder} ${CMAKE_INSTALL_LIBDIR})
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${libraries})
  install(TARGETS ${target} ${ARGN} DESTINATION ${folder} ${includes})
endfunction()

function(heddle_install_pkg_config name)
  heddle_path_between(headers ${CMAKE_INSTALL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_INCLUDEDIR})
  configure_file(${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

foreach(name abi embed mpi sdk shader)
  if(TARGET heddle_${name})
    set_target_properties(heddle_${name} PROPERTIES EXPORT_NAME ${name})
  endif()
endforeach()

install(TARGETS heddle heddle_abi heddle_sdk EXPORT HeddleTargets ${includes})
heddle_install_user(heddle_embed ${CMAKE_INSTALL_LIBEXECDIR}/heddle EXPORT HeddleTargets)
install(TARGETS heddle_shader EXPORT HeddleShaderTargets ${includes})
foreach(plugin heddle-cpu heddle-vulkan)
  if(TARGET ${plugin})
    install(TARGETS ${plugin} DESTINATION ${CMAKE_INSTALL_LIBDIR}/heddle)
  endif()
endforeach()
if(TARGET heddle_cli)
  heddle_install_user(heddle_cli ${CMAKE_INSTALL_BINDIR})
endif()

set(root ${PROJECT_SOURCE_DIR})
install(DIRECTORY ${root}/abstractions/include/ ${root}/host/include/ ${root}/sdk/include/
        TYPE INCLUDE)
install(DIRECTORY ${root}/sdk/example DESTINATION ${CMAKE_INSTALL_DATADIR}/heddle)
install(DIRECTORY ${root}/host/examples/ DESTINATION ${CMAKE_INSTALL_DATADIR}/heddle/programs)
install(DIRECTORY ${root}/docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/heddle)
install(FILES ${root}/README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/heddle)

install(EXPORT HeddleTargets NAMESPACE Heddle:: DESTINATION ${package_folder})
install(EXPORT HeddleShaderTargets NAMESPACE Heddle:: DESTINATION ${package_folder})
write_basic_package_version_file(HeddleConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES HeddleConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/HeddleConfigVersion.cmake
              ${root}/host/embed/HeddleEmbedKernels.cmake ${root}/sdk/cmake/HeddleAddPlugin.cmake
              ${root}/sdk/cmake/FindShaderLibraries.cmake ${root}/sdk/cmake/plugin.map
        DESTINATION ${package_folder})
heddle_install_pkg_config(heddle)

if(TARGET heddle_mpi)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME mpi)
  heddle_install_user(heddle_mpi ${CMAKE_INSTALL_LIBDIR} EXPORT HeddleMpiTargets)
  install(DIRECTORY ${root}/host/mpi/include/ TYPE INCLUDE)
  install(EXPORT HeddleMpiTargets NAMESPACE Heddle:: DESTINATION ${package_folder})
  heddle_install_pkg_config(heddle-mpi)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(Debian.cmake)
endif()
